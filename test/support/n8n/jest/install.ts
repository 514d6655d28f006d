import { warmStartFolder } from '../instance';
import { installedPackage } from '../package';

/** Does the slow work here, once, where no test's time-out is running. */
export default async function install(): Promise<void> {
	await warmStartFolder();
	await installedPackage();
	if (!process.env.TEST_LONG_RUN) process.env.TEST_THRIFTY_N8N = 'true';
}
