import { figure, quantile } from '../bench/samples';
import type { Reading } from './reading';

/** By how much the last quarter's median may pass the third's. What is kept longest has expired before the third begins. */
const MEASURES: [key: keyof Reading, label: string, mostGrowth: number][] = [
	['heapMb', 'Heap and buffers after a collection (MB)', 0.01],
	['residentMb', 'Resident memory (MB)', 0.05],
	['handles', 'Timers and sockets', 0],
	['filesMb', "The store's files, without the log (MB)", 0.02],
	['rows', "The store's rows", 0.01],
];

/** Each sweep empties the log, so its size depends on the moment of the reading. It must fit in the disk's reserve. */
const LARGEST_LOG_MB = 8;

export function judge(readings: readonly Reading[]): {
	head: string[];
	rows: string[][];
	isFlat: boolean;
} {
	const ends = [0, 1, 2, 3, 4].map((quarter) => Math.round((readings.length * quarter) / 4));
	const quarters = ends.slice(1).map((end, index) => readings.slice(ends[index], end));
	const measured = MEASURES.map(([key, label, mostGrowth]) => {
		const medians = quarters.map((days) =>
			quantile(
				days.map((day) => day[key]),
				0.5,
			),
		);
		return { label, figures: medians, isFlat: medians[3]! <= medians[2]! * (1 + mostGrowth) };
	});
	const logs = quarters.map((days) => Math.max(...days.map(({ logMb }) => logMb)));
	const isLogBounded = Math.max(...logs) <= LARGEST_LOG_MB;
	measured.push({
		label: "The store's log, highest reading (MB)",
		figures: logs,
		isFlat: isLogBounded,
	});
	const spans = ends.slice(1).map((end, index) => `${ends[index]! + 1} to ${end}`);
	return {
		head: ['Median of the days', ...spans, 'Flat'],
		rows: measured.map(({ label, figures, isFlat }) => [
			label,
			...figures.map(figure),
			isFlat ? 'yes' : '**no**',
		]),
		isFlat: measured.every(({ isFlat }) => isFlat),
	};
}
