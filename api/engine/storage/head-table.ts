// The heads of many streams of one column, in the core's memory.
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import { newBytes, newColumn } from "../../../core-wasm/host.ts";
import { copyHead, type Head, loadHeads, saveHeads } from "../../../db/queries/heads.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import type { Context } from "../model/context.ts";
import { type Progress, progressOf } from "../model/progress.ts";

/** Another transaction changed a stream first. */
export class Conflict extends Error {}

const NO_HEAD = { progress: null } as Head;

/** Valid until the `scratch` in which it was opened ends. */
export class HeadTable {
  /** `HEAD_CELLS` for each stream. */
  readonly cells: Float64Array;

  constructor(
    readonly column: number,
    private readonly isDerived: boolean,
    private readonly heads: Head[],
  ) {
    this.cells = newColumn(heads.length * HEAD_CELLS);
    const words = new Uint32Array(this.cells.buffer, this.cells.byteOffset, this.cells.length * 2);
    heads.forEach((head, i) => {
      const progress = progressOf(isDerived ? head : NO_HEAD);
      const { rows, reach, clocked, lastRun, waiting, ...notes } = progress;
      const tail = newBytes(head.tail?.length ?? 0);
      if (head.tail) tail.set(head.tail);
      const { component, version, stamp, count, first, last, tailFrom, modifiedAt } = head;
      this.cells.set([component, version, stamp, count, first, last, tailFrom, modifiedAt], i * HEAD_CELLS);
      const bounds = [rows?.from ?? Infinity, rows?.to ?? -Infinity, reach ?? -Infinity];
      const clock = [clocked?.from ?? Infinity, clocked?.to ?? -Infinity];
      const run = [lastRun?.at ?? -Infinity, lastRun?.durationMs ?? 0, lastRun?.rows ?? 0];
      const flags = [waiting ? 1 : 0, Object.keys(notes).length > 0 ? 1 : 0, 0];
      this.cells.set([...bounds, ...clock, ...run, ...flags], i * HEAD_CELLS + HEAD.rowsFrom);
      words.set([tail.byteOffset, tail.length], 2 * (i * HEAD_CELLS + HEAD.tail));
    });
  }

  get length(): number {
    return this.heads.length;
  }

  /** -1 if the stream is not in the table. */
  indexOf({ component, column }: StreamKey): number {
    return column === this.column ? this.heads.findIndex((head) => head.component === component) : -1;
  }

  /** A copy on the heap, with what kernels have changed. */
  headAt(index: number): Head {
    const head = copyHead(this.heads[index] as Head);
    const cell = (field: number) => this.cells[index * HEAD_CELLS + field] as number;
    if (!this.isDerived || !cell(HEAD.isChanged) || cell(HEAD.hasNotes)) return head;
    const progress: Progress = {
      lastRun: { at: cell(HEAD.ranAt), durationMs: cell(HEAD.runMs), rows: cell(HEAD.runRows) },
    };
    if (cell(HEAD.rowsFrom) < cell(HEAD.rowsTo)) progress.rows = { from: cell(HEAD.rowsFrom), to: cell(HEAD.rowsTo) };
    if (cell(HEAD.reach) > -Infinity) progress.reach = cell(HEAD.reach);
    if (cell(HEAD.clockedFrom) < cell(HEAD.clockedTo))
      progress.clocked = { from: cell(HEAD.clockedFrom), to: cell(HEAD.clockedTo) };
    if (cell(HEAD.waiting)) progress.waiting = true;
    return { ...head, progress: JSON.stringify(progress), state: progress.waiting ? "WAITING" : null };
  }

  /** Replaces a head, which is then saved with the others. It may be called in an inner `scratch`. */
  put(index: number, head: Head): void {
    this.heads[index] = head;
    this.cells.set([1, 1], index * HEAD_CELLS + HEAD.hasNotes);
  }
}

/** The components ascend, and are distinct. Gives the function that opens the heads in the caller's `scratch`. */
export async function loadHeadTable(context: Context, column: number, components: Float64Array) {
  const heads = await loadHeads(
    context.tx,
    Array.from(components, (component) => ({ component, column })),
  );
  return () => new HeadTable(column, Boolean(context.catalog.columns.get(column)?.derivation), heads.slice());
}

/** Saves the heads that have changed. It has read the table by the time that it returns its promise. */
export async function saveHeadTable({ tx }: Context, table: HeadTable): Promise<void> {
  const changed: Head[] = [];
  for (let i = 0; i < table.length; i++)
    if (table.cells[i * HEAD_CELLS + HEAD.isChanged]) changed.push(table.headAt(i));
  if (!(await saveHeads(tx, changed))) throw new Conflict("another transaction changed a stream first");
}
