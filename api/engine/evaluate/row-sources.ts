// Chooses the variables whose samples give a page's rows, so that empty time costs nothing.
import type { Derivation, DerivedColumn, Variable } from "../../language/definitions.ts";
import { type Grid, INSTANTS, widen } from "../../time/grid.ts";
import { clip, normalize } from "../../time/ranges.ts";
import { alwaysHasValue, coversGaps, isGapWithout, makesRows } from "../model/traits.ts";
import { estimateSamples } from "../storage/reader.ts";
import type { Binding } from "./bindings.ts";
import { hasLacks } from "./notices/lacks.ts";
import { looksBack } from "./notices/suspects.ts";
import type { Page } from "./page.ts";

/** Merging the times of many targets costs more than this many rows that turn out to be gaps. */
const ROWS_PER_MERGED_SAMPLE = 8;

/** How long after its own window a sample can give the variable a value. */
export const lastingMs = (variable: Variable): number =>
  variable.fillForward || coversGaps(variable) ? (variable.maxAgeMs ?? Infinity) : 0;

/** Whether it is null far from its samples. */
const isBounded = (column: DerivedColumn, variable: Variable) =>
  makesRows(column, variable) &&
  !alwaysHasValue(variable) &&
  variable.default === null &&
  lastingMs(variable) < Infinity;

const knownChoices = new WeakMap<Derivation, number[][]>();

/** Sets of variables, by position, that are null far from their samples, and without all of which a row is a gap. */
export function skippingChoices(column: DerivedColumn): number[][] {
  const { derivation } = column;
  const known = knownChoices.get(derivation);
  if (known) return known;
  const bounded = derivation.variables.flatMap((variable, i) => (isBounded(column, variable) ? [i] : []));
  const choices = [...bounded.map((i) => [i]), ...(bounded.length > 1 ? [bounded] : [])].filter((choice) =>
    isGapWithout(derivation, new Set(choice)),
  );
  knownChoices.set(derivation, choices);
  return choices;
}

/** About how many rows' worth of work it is to take the rows from these variables. */
function costOf({ grid, range }: Page, rowSources: readonly Binding[]): number {
  let [rows, sources] = [0, 0];
  for (const { variable, targets, windows } of rowSources) {
    const rowsPerSample = (windows.meanLengthMs + lastingMs(variable)) / grid.meanLengthMs;
    for (const { reader } of targets) rows += estimateSamples(reader.head, range) * rowsPerSample;
    sources += targets.length;
  }
  return sources > 1 ? rows * ROWS_PER_MERGED_SAMPLE : rows;
}

/** Whether a row in which all these variables are null may still get a notice. */
const mayBeNoted = (page: Page, rowSources: readonly Binding[]) =>
  page.bindings.some((binding) => hasLacks(page, binding)) &&
  rowSources.some((binding) => hasLacks(page, binding) || looksBack(page.column, binding.variable));

/** Null when every interval is taken as a row. */
export function chooseRowSources(page: Page): Binding[] | null {
  const { column, grid, bindings, range } = page;
  if (grid === INSTANTS) return bindings.filter(({ variable }) => makesRows(column, variable));
  let best: Binding[] | null = null;
  let leastCost = (range.to - range.from) / grid.meanLengthMs + 1;
  const choices = skippingChoices(column);
  for (const choice of choices) {
    // Where a row source lacks its link, the rows to note come from the others. The last choice has them all.
    const rowSources = choice.map((i) => bindings[i] as Binding);
    if (mayBeNoted(page, rowSources) && choice !== choices.at(-1)) continue;
    const cost = costOf(page, rowSources);
    if (cost <= leastCost) [best, leastCost] = [rowSources, cost];
  }
  return best;
}

const MINUTE_MS = 60_000;

/** The first row from this one on that holds the start of a minute. */
const minuteRowFrom = (grid: Grid, row: number) => grid.startOf(Math.ceil(row / MINUTE_MS) * MINUTE_MS);

/**
 * The rows that no sample gives, but that may need a notice: one a minute at most, so that years of unlinked seconds
 * cost little. It stops once they are more than a page holds.
 */
export function unsampledRows(page: Page, rowSources: readonly Binding[]): number[] {
  const { column, grid, bindings, range, sizes } = page;
  if (!mayBeNoted(page, rowSources)) return [];
  const isUnbounded = (i: number) => !isBounded(column, (bindings[i] as Binding).variable);
  const lacks = bindings
    .flatMap((binding) => binding.lacks)
    .filter(({ isPartial, witnesses }) => !isPartial && (witnesses?.some(isUnbounded) ?? true));
  const rows: number[] = [];
  for (const { from, to } of clip(normalize(lacks.flatMap(({ ranges }) => ranges)), widen(grid, range))) {
    let row = minuteRowFrom(grid, grid.startOf(from));
    for (; row < to && rows.length <= sizes.step; row = minuteRowFrom(grid, grid.endOf(row))) {
      if (row >= range.from && row !== rows.at(-1)) rows.push(row);
    }
  }
  return rows;
}

/** Gives a test of whether a row is evaluated whichever rowSources are chosen. A notice must not depend on that choice. */
export function isEvaluatedAlways(
  { column, grid }: Page,
  times: Float64Array,
  has: (i: number, row: number) => boolean,
) {
  const bounded = skippingChoices(column).at(-1);
  if (!bounded || grid === INSTANTS || grid.meanLengthMs >= MINUTE_MS) return () => true;
  return (row: number) => bounded.some((i) => has(i, row)) || minuteRowFrom(grid, times[row] as number) === times[row];
}
