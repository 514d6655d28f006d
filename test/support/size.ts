/** `npm run test:long` runs every file that imports this one. */
export const isLongRun = Boolean(process.env.TEST_LONG_RUN);

export function sized<T>(quick: T, long: T): T {
	return isLongRun ? long : quick;
}
