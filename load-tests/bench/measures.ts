/** One line of the report. Less is better. */
export interface Measure {
  name: string;
  unit: "ms" | "bytes";
  headrace: number;
  peer: number;
}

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

export function median(values: number[]): number {
  const middle = values.toSorted((a, b) => a - b).slice((values.length - 1) >> 1, (values.length >> 1) + 1);
  return middle.reduce((sum, value) => sum + value) / middle.length;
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

const figure = (value: number, digits: number): string =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** A Markdown table, aligned to be read in a terminal too. */
export function tableOf(measures: Measure[]): string {
  const header = ["Measure", "Headrace", "DuckDB", "Headrace / DuckDB"];
  const rows = measures.map(({ name, unit, headrace, peer }) => [
    `${name} (${unit})`,
    figure(headrace, 1),
    figure(peer, 1),
    figure(headrace / peer, 2),
  ]);
  const width = (column: number): number => Math.max(...[header, ...rows].map((row) => row[column]?.length ?? 0));
  const rule = header.map((_, i) => (i === 0 ? "-" : ":").padStart(width(i), "-"));
  return [header, rule, ...rows]
    .map(
      (row) => `| ${row.map((cell, i) => (i === 0 ? cell.padEnd(width(i)) : cell.padStart(width(i)))).join(" | ")} |`,
    )
    .join("\n");
}
