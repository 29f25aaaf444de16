// Notes the rows that are gaps only because a link, a first value or a lookup's key is missing, and those whose value
// rests on a price that changed inside them.
import { lowerBound } from "../../../../core-wasm/samples.ts";
import type { Derivation } from "../../../language/definitions.ts";
import { feedsBack, isGapWithout } from "../../model/traits.ts";
import type { Page } from "../page.ts";
import { isEvaluatedAlways } from "../row-sources.ts";
import { rowWindowsOf } from "../row-windows.ts";
import { hasLacks } from "./lacks.ts";
import { looksBack } from "./suspects.ts";

/** A page's rows after their evaluation. NaN is a null variable, or a gap in the result. */
export interface Evaluated {
  times: Float64Array;
  variables: readonly Float64Array[];
  result: Float64Array;
}

/** Gives a test of whether a row has all else that it needs. `counts` says which of its null variables to consider. */
function hasOtherInputs(derivation: Derivation, { variables }: Evaluated, counts: (i: number, row: number) => boolean) {
  // Neighbouring rows nearly always lack the same variables, so the formula is asked only when that changes.
  const absent = new Set<number>();
  let answer = true;
  return (row: number): boolean => {
    let differs = false;
    for (let i = 0; i < variables.length; i++) {
      const isAbsent = Number.isNaN(variables[i]?.[row]) && counts(i, row);
      if (isAbsent === absent.has(i)) continue;
      differs = true;
      if (isAbsent) absent.add(i);
      else absent.delete(i);
    }
    if (differs) answer = absent.size === 0 || !isGapWithout(derivation, absent);
    return answer;
  };
}

export function noteLacks(page: Page, evaluated: Evaluated): void {
  const { column, bindings } = page;
  if (!bindings.some((binding) => hasLacks(page, binding))) return;
  const { times, variables, result } = evaluated;
  const found = bindings.flatMap((binding, index) => {
    const rowWindows = hasLacks(page, binding) ? rowWindowsOf(page, binding, times) : null;
    return rowWindows
      ? binding.lacks.map((lack) => ({ ...lack, index, rows: rowWindows.rowsDuring(lack.ranges) }))
      : [];
  });
  const excused = bindings.map(({ variable }) => new Uint8Array(times.length).fill(+looksBack(column, variable)));
  for (const { index, rows, isPartial } of found) {
    if (!isPartial) for (const { from, to } of rows) excused[index]?.fill(1, from, to);
  }
  const hasTheRest = hasOtherInputs(column.derivation, evaluated, (i, row) => !excused[i]?.[row]);
  const has = (i: number, row: number) => !Number.isNaN(variables[i]?.[row]);
  const isFound = isEvaluatedAlways(page, times, has);
  for (const { cause, index, rows, witnesses, isPartial } of found) {
    const noted: number[] = [];
    for (const { from, to } of rows) {
      for (let row = from; row < to; row++) {
        const isGap = Number.isNaN(result[row]);
        const isNoted = isPartial
          ? !isGap
          : isGap &&
            !has(index, row) &&
            (witnesses?.some((i) => has(i, row)) ?? true) &&
            hasTheRest(row) &&
            isFound(row);
        if (isNoted) noted.push(times[row] as number);
      }
    }
    if (noted.length > 0) page.faults.push({ cause, times: new Float64Array(noted) });
  }
}

/** `asked` has the times of the rows in which a lookup did not find its key. */
export function noteMissingKeys(
  { column, bindings, faults }: Page,
  evaluated: Evaluated,
  asked: readonly number[],
): void {
  if (asked.length === 0) return;
  const { times, result } = evaluated;
  const isRead = bindings.map(({ variable }) => !feedsBack(column, variable));
  const hasTheRest = hasOtherInputs(column.derivation, evaluated, (i) => isRead[i] === true);
  const noted = asked.filter((time) => {
    const row = lowerBound(times, time);
    return Number.isNaN(result[row]) && hasTheRest(row);
  });
  if (noted.length > 0) faults.push({ cause: "missingKey", times: new Float64Array(noted) });
}

export function noteChanges({ faults }: Page, { times, result }: Evaluated, rows: readonly number[]): void {
  const noted = rows.filter((row) => row < result.length && !Number.isNaN(result[row]));
  if (noted.length > 0)
    faults.push({ cause: "changeInWindow", times: Float64Array.from(noted, (row) => times[row] as number) });
}
