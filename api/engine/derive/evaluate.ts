// Derives one page: its rows, each variable's value in them, and the formula's.
import { endsOf, startsOf } from "../../../core-wasm/grid.ts";
import { concatenate, filledColumn, type Samples } from "../../../core-wasm/samples.ts";
import { combineInto } from "../../../core-wasm/windows.ts";
import { INSTANTS } from "../../time/grid.ts";
import { normalize, type Range } from "../../time/ranges.ts";
import { evaluateFormula } from "../formula/evaluate.ts";
import { fitRows } from "../formula/fit.ts";
import type { Binding } from "./bindings.ts";
import { combineTargets } from "./fan.ts";
import type { Faults } from "./faults.ts";
import { type Page, readsEndedWindows } from "./page.ts";
import { cellsOf, type Probes, probesOf } from "./probes.ts";
import { countsMembers } from "./rollups.ts";

/** When a variable with no `FAN` has several members. */
export function crowdedTimes({ variable, targets }: Binding): Range[] {
  if (variable.fan !== "NONE" || targets.length < 2) return [];
  const crowded: Range[] = [];
  let linkedUntil = -Infinity;
  for (const { from, to } of targets.flatMap(({ spans }) => spans).sort((a, b) => a.from - b.from || 0)) {
    if (from < linkedUntil) crowded.push({ from, to: Math.min(to, linkedUntil) });
    linkedUntil = Math.max(linkedUntil, to);
  }
  return normalize(crowded);
}

async function variableValues(
  page: Page,
  binding: Binding,
  probes: Probes,
  times: Float64Array,
): Promise<Float64Array> {
  const { variable, windows } = binding;
  const values = await combineTargets(page, binding, probes, variable.splits);
  if (!readsEndedWindows(page, binding) || variable.fan === "CARDINALITYCOUNT") return values;
  if (variable.fillForward && !variable.splits) return values;

  // A regular row between the ends of windows sees only what fills into it, which is whole windows.
  const sinceEnd = combineInto(startsOf(times, windows), "subtract", times);
  const atEnds = combineInto(concatenate([values]), "mask", sinceEnd);
  const between = variable.fillForward
    ? await combineTargets(page, binding, probes, false)
    : filledColumn(times.length, countsMembers(variable) ? 0 : NaN);
  return combineInto(atEnds, "fill", combineInto(concatenate([between]), "unmask", sinceEnd));
}

export interface DerivedRows extends Samples {
  faults: Faults;
}

/** There is at least one row. */
export async function evaluateRows(page: Page, times: Float64Array): Promise<DerivedRows> {
  const { column, grid, pool } = page;
  const variables: Float64Array[] = [];
  let crowdedRows: Range[] = [];
  for (const binding of page.bindings) {
    const probes = probesOf(page, binding, times);
    variables.push(await variableValues(page, binding, probes, times));
    crowdedRows = normalize([...crowdedRows, ...probes.rowsDuring(crowdedTimes(binding))]);
  }

  const { formula, allowNulls } = column.derivation;
  const ends = () => (grid === INSTANTS ? times : endsOf(times, grid));
  let { result } = evaluateFormula(formula, { times, ends, variables, allowNulls, pool });
  if (crowdedRows.length > 0) result = concatenate([result]);
  for (const rows of crowdedRows) cellsOf(result, rows).fill(NaN);
  const fitted = fitRows(times, result, column.type);
  const severalMembers = concatenate(grid === INSTANTS ? crowdedRows.map((rows) => cellsOf(times, rows)) : []);
  return { times: fitted.times, values: fitted.values, faults: { ...fitted.faults, severalMembers } };
}
