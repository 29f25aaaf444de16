// Chooses the variables whose samples give a page's rows, so that empty time costs nothing.
import type { Derivation, Variable } from "../../language/definitions.ts";
import { INSTANTS } from "../../time/grid.ts";
import type { DerivedColumn } from "../readers.ts";
import { estimateSamples } from "../storage/reader.ts";
import type { Binding } from "./bindings.ts";
import { givesNotedRows } from "./blame.ts";
import type { Page } from "./page.ts";
import { alwaysHasValue, coversGaps, isGapWithout, makesRows } from "./traits.ts";

/** Merging the times of many targets costs more than this many rows that turn out to be gaps. */
const ROWS_PER_MERGED_SAMPLE = 8;

/** How long after its own window a sample can give the variable a value. */
export const lastingMs = (variable: Variable): number =>
  variable.fillForward || coversGaps(variable) ? (variable.maxAgeMs ?? Infinity) : 0;

const knownChoices = new WeakMap<Derivation, number[][]>();

/** Sets of variables, by position, that are null far from their samples, and without all of which a row is a gap. */
export function skippingChoices(column: DerivedColumn): number[][] {
  const { derivation } = column;
  const known = knownChoices.get(derivation);
  if (known) return known;
  const isBounded = (variable: Variable) =>
    makesRows(column, variable) &&
    !alwaysHasValue(variable) &&
    variable.default === null &&
    lastingMs(variable) < Infinity;
  const bounded = derivation.variables.flatMap((variable, i) => (isBounded(variable) ? [i] : []));
  const choices = [...bounded.map((i) => [i]), ...(bounded.length > 1 ? [bounded] : [])].filter((choice) =>
    isGapWithout(derivation, new Set(choice)),
  );
  knownChoices.set(derivation, choices);
  return choices;
}

/** About how many rows' worth of work it is to take the rows from these variables. */
function costOf({ grid, range }: Page, givers: readonly Binding[]): number {
  let [rows, sources] = [0, 0];
  for (const { variable, targets, windows } of givers) {
    const rowsPerSample = (windows.meanLengthMs + lastingMs(variable)) / grid.meanLengthMs;
    for (const { reader } of targets) rows += estimateSamples(reader.head, range) * rowsPerSample;
    sources += targets.length;
  }
  return sources > 1 ? rows * ROWS_PER_MERGED_SAMPLE : rows;
}

/** Null when every interval is taken as a row. */
export function rowGivers(page: Page): Binding[] | null {
  const { column, grid, bindings, range } = page;
  if (grid === INSTANTS) return bindings.filter(({ variable }) => makesRows(column, variable));
  let best: Binding[] | null = null;
  let leastCost = (range.to - range.from) / grid.meanLengthMs + 1;
  for (const choice of skippingChoices(column)) {
    const givers = choice.map((i) => bindings[i] as Binding);
    if (!givesNotedRows(page, givers)) continue;
    const cost = costOf(page, givers);
    if (cost <= leastCost) [best, leastCost] = [givers, cost];
  }
  return best;
}
