// The heads of many streams of one column, in the core's memory.
import assert from "node:assert";
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import { Arena, bytesAt, scratch } from "../../../core-wasm/host.ts";
import { repackHeads, unpackHeads } from "../../../core-wasm/packs.ts";
import { lowerBound } from "../../../core-wasm/samples.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { PACK_HEADS, type Pack, type PackKey, type PackSummary, packOf } from "../../../db/queries/packs.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import { newStamp } from "../model/chunk-cache.ts";
import type { Context } from "../model/context.ts";
import { type Notes, notesInCells, type PackNotes, readNotes, setProgressCells, writeNotes } from "./head-notes.ts";
import { Conflict, changePacks, holdLoadsFor, loadPacks, packsAtHand, storePacks } from "./packs.ts";
import { type Spill, storeSpills } from "./spills.ts";

/** The heads of a table from `start` to `end`, which share a pack in which some have changed. */
interface ChangedPack extends PackKey {
  start: number;
  end: number;
  tailBytes: number;
}

/** Valid until the `scratch` in which it was opened ends. */
export class HeadTable {
  /** `HEAD_CELLS` for each stream. */
  readonly cells: Float64Array;
  /** Holds the tails that are newer than the packs. */
  readonly arena = new Arena();
  /** By position, the tails that `editTails` has pushed out. They reach `chunks` when the table is saved. */
  readonly spills = new Map<number, Spill>();
  private readonly words: Uint32Array;
  private readonly storedNotes = new Map<number, PackNotes | string>();
  /** By position. Null where `put` has taken a head's notes away. */
  private readonly newNotes = new Map<number, Notes | null>();

  /** The components ascend, and are distinct. `packs` are those that hold them, in order. */
  constructor(
    readonly column: number,
    private readonly components: Float64Array,
    packs: readonly Pack[],
  ) {
    this.cells = unpackHeads(
      packs.map(({ data }) => data),
      components,
    );
    this.words = new Uint32Array(this.cells.buffer, this.cells.byteOffset, this.cells.length * 2);
    for (const { pack, notes } of packs) if (notes !== null) this.storedNotes.set(pack, notes);
  }

  get length(): number {
    return this.components.length;
  }

  /** -1 if the stream is not in the table. */
  indexOf({ component, column }: StreamKey): number {
    const index = column === this.column ? lowerBound(this.components, component) : -1;
    return this.components[index] === component ? index : -1;
  }

  /** A copy on the heap, with what kernels have changed. */
  headAt(index: number): Head {
    const { cells, words } = this;
    const at = index * HEAD_CELLS;
    const { progress, state } = cells[at + HEAD.hasNotes] ? this.notesAt(index) : notesInCells(cells, at);
    const tailBytes = words[2 * (at + HEAD.tail) + 1] as number;
    return {
      component: cells[at + HEAD.component] as number,
      column: this.column,
      version: cells[at + HEAD.version] as number,
      stamp: cells[at + HEAD.stamp] as number,
      count: cells[at + HEAD.count] as number,
      first: cells[at + HEAD.first] as number,
      last: cells[at + HEAD.last] as number,
      tail: tailBytes > 0 ? Buffer.from(bytesAt(words[2 * (at + HEAD.tail)] as number, tailBytes)) : null,
      tailFrom: cells[at + HEAD.tailFrom] as number,
      modifiedAt: cells[at + HEAD.modifiedAt] as number,
      progress,
      state,
    };
  }

  /** Replaces a head, which is then saved with the others. It may be called in an inner `scratch`. */
  put(index: number, head: Head): void {
    const { cells, words } = this;
    const at = index * HEAD_CELLS;
    assert(head.stamp === (this.spills.get(index)?.stamp ?? head.stamp), "a stream that has spilled was rewritten");
    cells[at + HEAD.version] = head.version;
    cells[at + HEAD.stamp] = head.stamp;
    cells[at + HEAD.count] = head.count;
    cells[at + HEAD.first] = head.first;
    cells[at + HEAD.last] = head.last;
    cells[at + HEAD.tailFrom] = head.tailFrom;
    cells[at + HEAD.modifiedAt] = head.modifiedAt;
    cells[at + HEAD.isChanged] = 1;
    const hadNotes = cells[at + HEAD.hasNotes];
    if (setProgressCells(cells, at, head)) this.newNotes.set(index, { progress: head.progress, state: head.state });
    else if (hadNotes) this.newNotes.set(index, null);
    words[2 * (at + HEAD.tail)] = head.tail ? this.arena.keep(head.tail) : 0;
    words[2 * (at + HEAD.tail) + 1] = head.tail?.length ?? 0;
  }

  private notesAt(index: number): Notes {
    const component = this.components[index] as number;
    const stored = this.storedNotes.get(packOf(component));
    const ofPack = typeof stored === "string" ? readNotes(stored) : stored;
    if (ofPack) this.storedNotes.set(packOf(component), ofPack);
    const notes = this.newNotes.get(index) ?? ofPack?.[component % PACK_HEADS];
    assert(notes, "a head's notes are missing");
    return notes;
  }

  changedPacks(): ChangedPack[] {
    const { cells, words, components, column } = this;
    const changed: ChangedPack[] = [];
    for (let start = 0, end = 0; start < components.length; start = end) {
      const pack = packOf(components[start] as number);
      let isChanged = false;
      let tailBytes = 0;
      for (; end < components.length && (components[end] as number) < (pack + 1) * PACK_HEADS; end++) {
        isChanged ||= cells[end * HEAD_CELLS + HEAD.isChanged] !== 0;
        tailBytes += words[2 * (end * HEAD_CELLS + HEAD.tail) + 1] as number;
      }
      if (isChanged) changed.push({ column, pack, start, end, tailBytes });
    }
    return changed;
  }

  /** The next version of a pack: with the heads that have changed, or without them if `isRemoval`. */
  repack({ start, end, tailBytes }: ChangedPack, old: Pack, isRemoval = false): Pack & PackSummary {
    const cells = this.cells.subarray(start * HEAD_CELLS, end * HEAD_CELLS);
    const notes = old.notes === null && this.newNotes.size === 0 ? null : readNotes(old.notes);
    for (let index = start; notes && index < end; index++) {
      if (!this.cells[index * HEAD_CELLS + HEAD.isChanged]) continue;
      const slot = (this.components[index] as number) % PACK_HEADS;
      if (this.cells[index * HEAD_CELLS + HEAD.hasNotes] && !isRemoval) notes[slot] = this.notesAt(index);
      else delete notes[slot];
    }
    const repacked = repackHeads(old.data, cells, tailBytes, isRemoval);
    if (!repacked) throw new Conflict();
    const { data, filled, samples, waiting } = repacked;
    const { column, pack, version } = old;
    return {
      column,
      pack,
      version: version + 1,
      stamp: newStamp(),
      data,
      filled,
      samples,
      ...writeNotes(notes, waiting),
    };
  }
}

/** The packs that hold the ascending components. */
export function packsOf(column: number, components: Float64Array): PackKey[] {
  const keys: PackKey[] = [];
  for (let index = 0; index < components.length; ) {
    const pack = packOf(components[index] as number);
    keys.push({ column, pack });
    index = lowerBound(components, (pack + 1) * PACK_HEADS);
  }
  return keys;
}

/** The components ascend, and are distinct. Gives the function that opens the heads in the caller's `scratch`. */
export async function loadHeadTable({ tx }: Context, column: number, components: Float64Array) {
  const own = components.slice();
  const packs = await loadPacks(tx, packsOf(column, own));
  return () => new HeadTable(column, own, packs);
}

function savePacks({ tx }: Context, table: HeadTable): Promise<void> {
  const changed = table.changedPacks();
  const atHand = packsAtHand(tx, changed);
  if (atHand)
    return storePacks(
      tx,
      changed.map((each, i) => table.repack(each, atHand[i] as Pack)),
    );
  // The table will be gone by the time that the packs have been loaded.
  const heads: Head[] = [];
  for (let i = 0; i < table.length; i++) if (table.cells[i * HEAD_CELLS + HEAD.isChanged]) heads.push(table.headAt(i));
  return changePacks(tx, changed, (packs) =>
    scratch(() => {
      const copy = new HeadTable(
        table.column,
        Float64Array.from(heads, ({ component }) => component),
        packs,
      );
      for (const [i, head] of heads.entries()) copy.put(i, head);
      return copy.changedPacks().map((each, i) => copy.repack(each, packs[i] as Pack));
    }),
  );
}

/** Saves the heads that have changed, once. It has read the table by the time that it returns its promise. */
export async function saveHeadTable(context: Context, table: HeadTable): Promise<void> {
  const spills = [...table.spills.values()];
  // The spills ask for their chunks first, so that they are encoded while the database stores the packs.
  const spilling = spills.length > 0 ? storeSpills(context, spills) : null;
  if (spilling) holdLoadsFor(context.tx, spilling);
  await Promise.all([savePacks(context, table), spilling]);
}
