// The bytes in which heads are stored, 32 together: see docs/storage-format.md.
import { HEAD, HEAD_CELLS } from "./heads.ts";
import { kernels, newBytes, newColumn, pointerTo, scratch } from "./host.ts";

const core = kernels<{
  PACK_BYTES: WebAssembly.Global;
  unpackHeads(pack: number, length: number, components: number, start: number, count: number, heads: number): number;
  repackHeads(...parameters: number[]): number;
}>();

const PACK_BYTES: number = core.PACK_BYTES.value;
const [DAMAGED, OUTDATED] = [1, 2];

/** Stored bytes that are not a pack this version can read. */
export class DamagedPack extends Error {
  override name = "DamagedPack";

  /** Takes the key of a component whose head is in the pack. */
  constructor(component: number) {
    super(
      `The stored heads of the streams around component number ${component} are damaged, or a newer Headrace wrote ` +
        "them. Restore a backup.",
    );
  }
}

function bytesInCore(bytes: Uint8Array): number {
  const copy = newBytes(bytes.length);
  copy.set(bytes);
  return copy.byteOffset;
}

/**
 * Gives `HEAD_CELLS` for each of the ascending components, from the packs that hold them, in order. A pack that was never
 * stored has no bytes. The cells and their tails lie in the caller's scratch.
 */
export function unpackHeads(packs: readonly Uint8Array[], components: Float64Array): Float64Array {
  const { length } = components;
  const cells = newColumn(length * HEAD_CELLS);
  const keys = pointerTo(components);
  let start = 0;
  for (const pack of packs) {
    const next = core.unpackHeads(bytesInCore(pack), pack.length, keys, start, length, cells.byteOffset);
    if (next < 0) throw new DamagedPack(components[start] as number);
    start = next;
  }
  return cells;
}

export interface Repacked {
  /** On the heap. Empty if no head is left. */
  data: Uint8Array;
  /** A bit for each head that has samples. */
  filled: number;
  samples: number;
  /** A bit for each head without notes that waits. */
  waiting: number;
}

/**
 * The pack with those of `cells` that have changed, or without them if `isRemoval`. They must all belong in it, and their
 * tails take `tailBytes` at most. They then have their new versions. Null if the pack holds another version of one.
 */
export function repackHeads(pack: Uint8Array, cells: Float64Array, tailBytes: number, isRemoval: boolean) {
  return scratch((): Repacked | null => {
    const output = newBytes(PACK_BYTES + pack.length + tailBytes);
    const summary = newColumn(4);
    const outcome = core.repackHeads(
      bytesInCore(pack),
      pack.length,
      cells.byteOffset,
      cells.length / HEAD_CELLS,
      Number(isRemoval),
      output.byteOffset,
      summary.byteOffset,
    );
    if (outcome === DAMAGED) throw new DamagedPack(cells[HEAD.component] as number);
    if (outcome === OUTDATED) return null;
    const data = Buffer.from(output.subarray(0, summary[0]));
    return { data, filled: summary[1] as number, samples: summary[2] as number, waiting: summary[3] as number };
  });
}
