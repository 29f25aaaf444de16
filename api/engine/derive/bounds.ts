// Which rows exist: from the earliest start of any target to the reach that the stream waits for.
import { type Grid, INSTANTS } from "../../time/grid.ts";
import { clip, extent, isEmpty } from "../../time/ranges.ts";
import type { DerivedColumn } from "../readers.ts";
import type { Binding, Target } from "./bindings.ts";
import { type Progress, progressOf, type Reach, reachOfEnd } from "./progress.ts";

export type Bounds = Pick<Progress, "rows" | "reach" | "waiting">;

const NO_REACH = -Infinity;

function ownReach({ variable, reader: { head }, grid }: Target): Reach {
  if (variable.input.derivation) return progressOf(head).reach ?? NO_REACH;
  return grid === INSTANTS ? head.last : reachOfEnd(grid.endOf(head.last));
}

/** `whileLinked` counts only linked time, so that streams that read each other at different times cannot hold each other up. */
function targetReach(target: Target, whileLinked: boolean): Reach {
  const own = ownReach(target);
  const lastLink = whileLinked ? target.spans.findLast(({ from }) => from <= own) : target.spans.at(-1);
  return Math.min(own, reachOfEnd(lastLink?.to ?? NO_REACH));
}

function lastChangeOfLink({ spans }: Target): number {
  const { from, to } = spans.at(-1) ?? { from: NO_REACH, to: NO_REACH };
  return to === Infinity ? from : to;
}

export function variableReach({ variable, targets }: Binding, output: Grid, whileLinked: boolean): Reach {
  const countsChanges = output === INSTANTS && variable.fillForward;
  let reach = NO_REACH;
  for (const target of targets) {
    reach = Math.max(reach, targetReach(target, whileLinked), countsChanges ? lastChangeOfLink(target) : NO_REACH);
  }
  return reach;
}

export const isWaitedFor = ({ variable, targets }: Binding): boolean =>
  !variable.fillForward && targets.some(({ spans }) => extent(spans).to === Infinity);

const targetStart = ({ spans, reader }: Target) =>
  clip(spans, { from: reader.head.first, to: Infinity })[0]?.from ?? Infinity;

export function boundsOf(column: DerivedColumn, bindings: readonly Binding[], output: Grid, cyclic: boolean): Bounds {
  const reachOf = (binding: Binding) =>
    variableReach(binding, output, cyclic && binding.variable.input.id === column.id);
  const waited = column.derivation.arrival === "ALL_ARRIVE" ? bindings.filter(isWaitedFor).map(reachOf) : [];
  const reach = waited.length > 0 ? Math.min(...waited) : Math.max(...bindings.map(reachOf));
  // A regular output has a row at an interval's end; an interval output has none there.
  const rounded = output === INSTANTS ? Math.ceil : Math.floor;
  const bounds: Bounds = {};
  if (waited.some((each) => each === NO_REACH || rounded(each) > rounded(reach))) bounds.waiting = true;
  if (reach === NO_REACH) return bounds;

  bounds.reach = output === INSTANTS ? rounded(reach) : reach;
  let start = Infinity;
  for (const { targets } of bindings) for (const target of targets) start = Math.min(start, targetStart(target));
  const rows = { from: output.startOf(start), to: output.endOf(rounded(reach)) };
  if (!isEmpty(rows)) bounds.rows = rows;
  return bounds;
}
