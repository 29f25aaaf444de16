// Faults of an input's samples, such as an ignored reading, become faults of the rows that read them. Which rows those
// are follows from the stored data alone, never from what a page happens to read.
import { endsOf, lastMillisecondsOf } from "../../../../core-wasm/grid.ts";
import { scratch } from "../../../../core-wasm/host.ts";
import { concatenate, NO_CELLS, sortDistinct, timesInRanges } from "../../../../core-wasm/samples.ts";
import { foldWindows, gather, NO_WINDOWS, type Windows } from "../../../../core-wasm/windows.ts";
import { INSTANTS } from "../../../time/grid.ts";
import type { Cause } from "../../model/faults.ts";
import { fillsWindows } from "../../model/traits.ts";
import type { Binding, Target } from "../bindings.ts";
import type { Page, RowRange } from "../page.ts";
import { skippingChoices } from "../row-sources.ts";
import { cellsOf, type RowWindows } from "../row-windows.ts";

/** Faulty samples of one target: the windows that hold them, and when the last in each counts. On the heap. */
export interface InputFault extends Pick<Windows, "starts" | "lasts"> {
  cause: Cause;
  /** Whether it also concerns the later rows that the samples would have been filled into, linked then or not. */
  wouldFill: boolean;
}

const found = new WeakMap<Target, InputFault[]>();

function note(target: Target, fault: InputFault): void {
  if (fault.starts.length === 0) return;
  if (!found.get(target)?.push(fault)) found.set(target, [fault]);
}

/** Notes a fault of the samples that count at these ascending times. */
export function noteFaults({ variable, windows }: Binding, target: Target, cause: Cause, times: Float64Array): void {
  if (times.length === 0) return;
  const noteWindows = (counted: Float64Array, wouldFill: boolean) => {
    const { starts, lasts } = foldWindows("last", NO_WINDOWS, { times: counted, values: counted }, 0, windows);
    note(target, { cause, wouldFill, starts: starts.slice(), lasts: lasts.slice() });
  };
  scratch(() => {
    noteWindows(variable.splits ? timesInRanges(times, target.spans) : times, false);
    if (cause === "unpromoted" && fillsWindows(variable)) noteWindows(times, true);
  });
}

/** A point's first value covers all earlier time, even if it does not promote. */
export function noteUnpromotedFirst(target: Target): void {
  const always = Float64Array.of(-Infinity);
  note(target, { cause: "unpromoted", wouldFill: true, starts: always, lasts: always });
}

export const hasFaults = (target: Target): boolean => found.has(target);

/** What has been noted since the last call. */
export function takeFaults(target: Target): InputFault[] {
  const faults = found.get(target);
  if (faults) found.delete(target);
  return faults ?? [];
}

const joined = (columns: Float64Array[]) => (columns.length > 0 ? sortDistinct(concatenate(columns)) : NO_CELLS);

/** The starts of the windows with any of the faults. */
export const faultyWindows = (faults: readonly InputFault[]): Float64Array =>
  joined(faults.map(({ starts }) => starts));

/** A faulty sample may give a regular stream no row, so its fault is put at the time that the row would have. */
export function noteRegularRows(page: Page, binding: Binding, { spans }: Target, faults: readonly InputFault[]): void {
  const { variable, windows } = binding;
  for (const { cause, starts } of variable.lag === 0 ? faults.filter(({ wouldFill }) => !wouldFill) : []) {
    const rows = windows === INSTANTS ? starts : endsOf(starts, windows);
    page.faults.push({ cause, times: (variable.splits ? rows : timesInRanges(rows, spans)).slice() });
  }
}

/** Marks those of the rows that read a faulty window of the target. `whole` has the windows that it fills from. */
export function markRows(
  { variable, windows }: Binding,
  faults: readonly InputFault[],
  whole: Windows,
  rowWindows: RowWindows,
  rows: RowRange,
  role: "member" | "former",
): void {
  const wanted = cellsOf(rowWindows.starts, rows);
  function mark(cause: Cause, isFaulty: (row: number) => boolean): void {
    const marks = rowWindows.faults.get(cause) ?? new Uint8Array(rowWindows.starts.length);
    rowWindows.faults.set(cause, marks);
    for (let row = 0; row < wanted.length; row++) if (isFaulty(row)) marks[rows.from + row] = 1;
  }
  const inOwnWindow = faults.filter(({ wouldFill }) => !wouldFill);
  for (const cause of new Set(inOwnWindow.map(({ cause }) => cause))) {
    const starts = faultyWindows(inOwnWindow.filter((fault) => fault.cause === cause));
    const own = gather(starts, starts, wanted, "own");
    mark(cause, (row) => !Number.isNaN(own[row]));
  }

  const unpromoted = joined(faults.flatMap(({ wouldFill, lasts }) => (wouldFill ? [lasts] : [])));
  if (unpromoted.length === 0 || role === "former") return;
  const latest = gather(unpromoted, unpromoted, lastMillisecondsOf(wanted, windows), "ownOrEarlier");
  const latestValid = gather(whole.starts, whole.lasts, wanted, "ownOrEarlier");
  mark("unpromoted", (row) => {
    const time = latest[row] as number;
    const isExpired = (rowWindows.lasts?.[rows.from + row] ?? -Infinity) > time + (variable.maxAgeMs ?? 0);
    return !Number.isNaN(time) && !((latestValid[row] as number) > time) && !isExpired;
  });
}

/** Adds the marked rows to the page's faults, but not those that a page may skip because they lack another input. */
export function noteMarkedRows(
  page: Page,
  times: Float64Array,
  variables: Float64Array[],
  marks: RowWindows["faults"][],
) {
  if (marks.every(({ size }) => size === 0)) return;
  const marksOf = marks.map((byCause) => [...byCause.values()]);
  const isPresent = (index: number, row: number) =>
    !Number.isNaN(variables[index]?.[row]) || marksOf[index]?.some((marked) => marked[row]);
  const choices = page.grid === INSTANTS ? [] : skippingChoices(page.column);
  const counts = (row: number) => choices.every((choice) => choice.some((index) => isPresent(index, row)));
  for (const [cause, marked] of marks.flatMap((byCause) => [...byCause])) {
    page.faults.push({ cause, times: times.filter((_, row) => marked[row] && counts(row)) });
  }
}
