/** How Headrace's figure must stand to the other: a ratio to it, a speed-up over it, or an excess in its unit. */
export type Goal = { atMost: number } | { atLeast: number } | { timesFaster: number } | { exceedsByAtMost: number };

/** One line of the report. */
export interface Measure {
  name: string;
  /** Fresh is the first such work of a process that has just started. */
  server: "warm" | "fresh";
  unit: "ms" | "µs" | "bytes" | "MiB" | "a second";
  headrace: number;
  against: { name: string; value: number };
  goal: Goal;
}

/** The line that sets two warm timings side by side. */
export const warmMeasure = (name: string, ours: Timings, otherName: string, other: Timings, goal: Goal): Measure => ({
  name,
  server: "warm",
  unit: "ms",
  headrace: ours.medianMs,
  against: { name: otherName, value: other.medianMs },
  goal,
});

export const counted = (count: number): string => count.toLocaleString("en");

/** What it took one side to take in the fleet's readings. */
export interface Ingest {
  elapsedMs: number;
  bytes: number;
}

export interface Timings {
  firstMs: number;
  /** Of the runs after the first. */
  medianMs: number;
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

export function median(values: number[]): number {
  return mean(values.toSorted((a, b) => a - b).slice((values.length - 1) >> 1, (values.length >> 1) + 1));
}

/** Times a first run and then `runs` more, undoing the work between them. The last run's result stays. */
export async function timeRuns(
  runs: number,
  work: () => Promise<unknown>,
  undo: () => Promise<unknown>,
): Promise<Timings> {
  const firstMs = await timeMs(work);
  const later: number[] = [];
  while (later.length < runs) {
    await undo();
    later.push(await timeMs(work));
  }
  return { firstMs, medianMs: median(later) };
}
