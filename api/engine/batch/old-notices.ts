// A stream whose only notes are notices of earlier rows can be derived with the others, from after the last of those.
import type { Plans } from "../../../core-wasm/batch/plans.ts";
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import type { Context } from "../model/context.ts";
import { type Cause, faultColumn } from "../model/faults.ts";
import { progressOf } from "../model/progress.ts";
import type { HeadTable } from "../storage/head-table.ts";
import { loadHeads } from "../storage/heads.ts";

export interface Noticed {
  stream: number;
  faults: Cause[];
  /** The time of its last row with a notice. */
  last: number;
}

function setHasNotes({ cells }: HeadTable, stream: number, hasNotes: boolean): void {
  cells[stream * HEAD_CELLS + HEAD.hasNotes] = Number(hasNotes);
}

/** Hides the notes of such streams from the kernels, until `restoreNotices`. */
export async function hideNotices({ tx }: Context, heads: HeadTable): Promise<Noticed[]> {
  const noticed: (Noticed & { component: number })[] = [];
  for (let stream = 0; stream < heads.length; stream++) {
    if (!heads.cells[stream * HEAD_CELLS + HEAD.hasNotes]) continue;
    const head = heads.headAt(stream);
    const { rows, reach, waiting, lastRun, faults, ...others } = progressOf(head);
    if (!faults || !lastRun || Object.keys(others).length > 0) continue;
    noticed.push({ stream, component: head.component, faults, last: -Infinity });
    setHasNotes(heads, stream, false);
  }
  const hidden = noticed.flatMap((each) =>
    each.faults.map((cause) => ({ each, component: each.component, column: faultColumn(heads.column, cause) })),
  );
  const loaded = await loadHeads(tx, hidden);
  for (const [i, { each }] of hidden.entries()) each.last = Math.max(each.last, loaded[i]?.last ?? -Infinity);
  return noticed;
}

/** For streams that have been planned. Sets apart those that would replace a row with a notice. */
export function sparePastNotices(plans: Plans, noticed: readonly Noticed[]): void {
  for (const { stream, last } of noticed) {
    if (plans.stageOf(stream) === "planned" && plans.rangesOf(stream).replaced.from <= last) plans.setApart(stream);
  }
}

/** Once the results have been recorded. */
export function restoreNotices(heads: HeadTable, plans: Plans, noticed: readonly Noticed[]): void {
  for (const { stream, faults } of noticed) {
    if (plans.stageOf(stream) !== "derived") {
      setHasNotes(heads, stream, true);
      continue;
    }
    const head = heads.headAt(stream);
    heads.put(stream, { ...head, progress: JSON.stringify({ ...progressOf(head), faults }) });
  }
}
