// Import this before the host: the package opens its intake port as it loads, and only under `n8n start`.
import { freePort } from './n8n/ports';

export let intakePort: number;

const { argv } = process;
beforeAll(async () => {
	intakePort = await freePort();
	process.env.SIGNED_WEBHOOK_INTAKE_PORT = String(intakePort);
	process.argv = [...argv.slice(0, 2), 'start'];
});
afterAll(() => (process.argv = argv));
