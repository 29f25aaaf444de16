// Which rows exist: from the earliest start of any target to the reach that the stream waits for.

import type { DerivedColumn } from "../../language/definitions.ts";
import { ceilTo, type Grid, INSTANTS } from "../../time/grid.ts";
import { ALL_TIME, firstWhere, isEmpty } from "../../time/ranges.ts";
import { NO_REACH, type Progress, progressOf, type Reach, reachAt, reachOfEnd, storable } from "../model/progress.ts";
import { followsClock, isFilled, makesRows } from "../model/traits.ts";
import type { Binding, Target } from "./bindings.ts";

export type Bounds = Pick<Progress, "rows" | "reach" | "clocked" | "waiting" | "views">;

export function ownReach({ variable, reader: { head }, grid }: Target, now: number): Reach {
  const { derivation } = variable.input;
  if (derivation && !derivation.script?.series) return reachAt(progressOf(head), now);
  const ofSamples = grid === INSTANTS ? head.last : reachOfEnd(grid.endOf(head.last));
  // A series script may give samples that are later than all of its inputs.
  return derivation ? Math.max(ofSamples, reachAt(progressOf(head), now)) : ofSamples;
}

/** `whileLinked` counts only linked time, so that streams that read each other at different times cannot hold each other up. */
function targetReach(target: Target, now: number, whileLinked: boolean): Reach {
  const own = ownReach(target, now);
  const lastLink = whileLinked ? target.spans.findLast(({ from }) => from <= own) : target.spans.at(-1);
  return Math.min(own, reachOfEnd(lastLink?.to ?? NO_REACH));
}

function lastChangeOfLink({ spans }: Target): number {
  const { from, to } = spans.at(-1) ?? { from: NO_REACH, to: NO_REACH };
  return to === Infinity ? from : to;
}

export function variableReach({ variable, targets }: Binding, output: Grid, now: number, whileLinked: boolean): Reach {
  const countsChanges = output === INSTANTS && isFilled(variable);
  let reach = NO_REACH;
  for (const target of targets) {
    reach = Math.max(reach, targetReach(target, now, whileLinked), countsChanges ? lastChangeOfLink(target) : NO_REACH);
  }
  return reach;
}

export const isWaitedFor = (column: DerivedColumn, { variable, targets }: Binding): boolean =>
  column.derivation.arrival === "ALL_ARRIVE" &&
  makesRows(column, variable) &&
  !isFilled(variable) &&
  variable.default === null &&
  targets.some(({ spans }) => spans.at(-1)?.to === Infinity);

function targetStart({ spans, reader: { head } }: Target): number {
  return Math.max(head.first, spans[firstWhere(spans, ({ to }) => to > head.first)]?.from ?? Infinity);
}

function firstRow(column: DerivedColumn, makers: readonly Binding[], output: Grid): number {
  const { effective } = column.derivation;
  if (makers.length === 0) return output.startOf(effective ?? Infinity);
  let start = Infinity;
  for (const { targets } of makers) for (const target of targets) start = Math.min(start, targetStart(target));
  return Math.max(output.startOf(start), ceilTo(output, effective ?? -Infinity));
}

export function boundsOf(
  column: DerivedColumn,
  bindings: readonly Binding[],
  output: Grid,
  now: number,
  cyclic: boolean,
): Bounds {
  const makers = bindings.filter(({ variable }) => makesRows(column, variable));
  const waited = makers.filter((binding) => isWaitedFor(column, binding));
  const reachOf = (binding: Binding, clock: number) =>
    variableReach(binding, output, clock, cyclic && binding.variable.input.id === column.id);
  function streamReach(clock: number): Reach {
    if (column.derivation.arrival === "UNTIL_NOW") return clock;
    const reaches = (waited.length > 0 ? waited : makers).map((binding) => reachOf(binding, clock));
    const reach = waited.length > 0 ? Math.min(...reaches) : Math.max(...reaches);
    // A regular output has a row at an interval's end, which its own dependents must reach.
    return output === INSTANTS ? Math.ceil(reach) : reach;
  }

  const reach = streamReach(now);
  const rounded = output === INSTANTS ? Math.ceil : Math.floor;
  const bounds: Bounds = {};
  const isAhead = (binding: Binding) => rounded(reachOf(binding, now)) > rounded(reach);
  if (waited.length > 0 && (reach === NO_REACH || (waited.length > 1 && waited.some(isAhead)))) bounds.waiting = true;
  if (reach === NO_REACH) return bounds;

  bounds.reach = reach;
  if (followsClock(column)) {
    const { from, to } = storable(ALL_TIME);
    const clocked = { from: streamReach(from), to: streamReach(to) };
    if (!isEmpty(clocked)) bounds.clocked = clocked;
  }
  const rows = { from: firstRow(column, makers, output), to: output.endOf(Math.floor(reach)) };
  if (!isEmpty(rows)) bounds.rows = rows;
  return bounds;
}
