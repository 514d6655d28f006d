/** `npm run test:long` runs every file that imports this one, at the larger size. */
export function sized<T>(quick: T, long: T): T {
	return process.env.TEST_LONG_RUN ? long : quick;
}
