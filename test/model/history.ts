// History functions of the first variable, each worked out afresh from all the stream's rows so far.
import { type Cycle, gridOf, intervalAt } from "./cycles.ts";
import type { Scope } from "./definitions.ts";
import { minus } from "./paper.ts";
import { aggregate } from "./rollups.ts";

/** The rows up to and including this one in which the variable has a value, oldest first. */
function valued(scope: Scope | undefined): { time: number; x: number }[] {
  const rows = [];
  for (let row = scope; row; row = row.previous) {
    if (row.values[0] !== null) rows.push({ time: row.time, x: Number(row.values[0]) });
  }
  return rows.reverse();
}

const valuesFrom = (scope: Scope, from: number) => valued(scope).flatMap(({ time, x }) => (time >= from ? [x] : []));

export const prev = (scope: Scope) => valued(scope.previous).at(-1)?.x ?? null;

export function delta(scope: Scope) {
  const before = prev(scope);
  return before === null || scope.values[0] === null ? null : minus(Number(scope.values[0]), before);
}

export function rate(scope: Scope) {
  const [change, before] = [delta(scope), valued(scope.previous).at(-1)];
  return change === null || !before ? null : change / ((scope.time - before.time) / 1000);
}

export const runningSum = (scope: Scope, cycle?: Cycle) =>
  aggregate("SUM", valuesFrom(scope, cycle ? intervalAt(gridOf(cycle, scope.zone), scope.time).from : -Infinity));

export const rolling = (scope: Scope, name: string, durationMs: number) =>
  aggregate(name, valuesFrom(scope, scope.time - durationMs + 1));

export function ewm(scope: Scope, alpha: number) {
  const values = valuesFrom(scope, -Infinity);
  return values.length === 0 ? null : values.reduce((mean, x) => alpha * x + (1 - alpha) * mean);
}
