// The bounds of one stream. core-wasm/assembly/batch/bounds.ts has the rules.
import {
  findBounds,
  type Role,
  reachOfFirstStream,
  reachOfFirstTarget,
  variableInCore,
} from "../../../core-wasm/batch/variables.ts";
import { scratch } from "../../../core-wasm/host.ts";
import type { DerivedColumn } from "../../language/definitions.ts";
import { type Grid, INSTANTS } from "../../time/grid.ts";
import { isEmpty } from "../../time/ranges.ts";
import { NO_REACH, type Progress, type Reach } from "../model/progress.ts";
import { isFilled } from "../model/traits.ts";
import type { Binding, Target } from "./bindings.ts";
import { columnInCore, mayBeWaitedFor, NO_ROLE, readingOf, roleOf, targetsInCore } from "./in-core.ts";

export type Bounds = Pick<Progress, "rows" | "reach" | "clocked" | "waiting" | "views">;

const withProgress = ({ variable, targets }: Pick<Binding, "variable" | "targets">, role: Role) =>
  variableInCore(readingOf(variable), role, INSTANTS, targetsInCore(targets, "progress"));

export const ownReach = (target: Target, now: number): Reach =>
  scratch(() => reachOfFirstTarget(withProgress({ variable: target.variable, targets: [target] }, NO_ROLE), now));

export function variableReach(binding: Binding, output: Grid, now: number): Reach {
  const role = { ...NO_ROLE, changesMakeRows: output === INSTANTS && isFilled(binding.variable) };
  return scratch(() => reachOfFirstStream(withProgress(binding, role), now));
}

export const isWaitedFor = (column: DerivedColumn, { variable, targets }: Binding): boolean =>
  mayBeWaitedFor(column, variable) && targets.some(({ spans }) => spans.at(-1)?.to === Infinity);

export function boundsOf(
  column: DerivedColumn,
  bindings: readonly Binding[],
  output: Grid,
  now: number,
  cyclic: boolean,
): Bounds {
  const { rows, reach, clocked, waiting } = scratch(() => {
    const variables = bindings.map((binding, i) => withProgress(binding, roleOf(column, i, cyclic)));
    return findBounds(columnInCore(column, output, now, variables));
  });
  const bounds: Bounds = {};
  if (waiting) bounds.waiting = true;
  if (reach !== NO_REACH) bounds.reach = reach;
  if (!isEmpty(clocked)) bounds.clocked = clocked;
  if (!isEmpty(rows)) bounds.rows = rows;
  return bounds;
}
