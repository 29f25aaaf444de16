// Packs of heads, as docs/storage-format.md lays them out.
import { get, set } from "./cells";
import {
  cursor,
  moveTo,
  readBits64,
  readSigned,
  readVarint,
  startReading,
  wasReadExactly,
  writeBits64,
  writeByte,
  writeSigned,
  writeVarint,
} from "./codec/bytes";
import { checksumOf } from "./codec/checksum";
import { MAX_WHOLE } from "./codec/columns";
import { Head, headAt } from "./heads";

const PACK_HEADS = 32;

const FORMAT_VERSION: u8 = 1;
const CHECKSUM_AT = 1;
const PRESENCE_AT = 5;
const TAILS_START_AT = 9;
const HEADER_BYTES: u32 = 11;

/** The cells of a `Head` from `version` to `hasNotes`, and then the length of its tail. */
const FIELDS = 18;
const TAIL_FIELD = FIELDS - 1;

/** The most that a pack takes beside its tails. */
export const PACK_BYTES = HEADER_BYTES + PACK_HEADS * (3 + FIELDS * 9);

/** The heads of the pack in hand, and the fields of the head before the one that is being read or written. */
const slots = memory.data(PACK_HEADS * offsetof<Head>(), 16);
const fields = memory.data(offsetof<Head>(), 16);
let presence: u32 = 0;

function copyHead(target: usize, source: usize): void {
  for (let at: usize = 0; at < offsetof<Head>(); at += 32) {
    v128.store(target + at, v128.load(source + at));
    v128.store(target + at, v128.load(source + at, 16), 16);
  }
}

function slotAt(slot: i32): usize {
  return changetype<usize>(headAt(slots, slot));
}

function slotOf(component: f64): i32 {
  return i32(i64(component) & (PACK_HEADS - 1));
}

function packOf(component: f64): f64 {
  return floor(component / PACK_HEADS);
}

/** Makes it the head of a stream that has never been stored. */
function clearHead(at: usize): void {
  for (let offset: usize = 0; offset < offsetof<Head>(); offset += 16) v128.store(at + offset, f64x2.splat(0));
  const head = changetype<Head>(at);
  head.first = head.tailFrom = head.rowsFrom = head.clockedFrom = Infinity;
  head.last = head.modifiedAt = head.rowsTo = head.reach = head.clockedTo = head.ranAt = -Infinity;
}

/** Field `f` lies in cell `f + 1`, so the length of the tail takes the place of `isChanged`. */
function fieldAt(head: usize, field: i32): usize {
  return head + (usize(field + 1) << 3);
}

/** Fills `slots` and `presence`, and gives whether the pack is intact. One of no bytes has no heads. */
function readPack(pack: usize, length: usize): bool {
  presence = 0;
  if (length === 0) return true;
  if (length < HEADER_BYTES || load<u8>(pack) !== FORMAT_VERSION) return false;
  const tailsStart = usize(bswap<u16>(load<u16>(pack, TAILS_START_AT)));
  if (tailsStart < HEADER_BYTES || tailsStart > length) return false;
  const checksum = bswap<u32>(load<u32>(pack, CHECKSUM_AT));
  if (checksum !== 0 && checksum !== checksumOf(pack + PRESENCE_AT, tailsStart - PRESENCE_AT)) return false;
  presence = bswap<u32>(load<u32>(pack, PRESENCE_AT));
  startReading(pack + HEADER_BYTES, tailsStart - HEADER_BYTES);
  clearHead(fields);
  let tail = tailsStart;
  for (let left = presence; left !== 0; left &= left - 1) {
    for (let mask = u32(readVarint()) & ((1 << FIELDS) - 1); mask !== 0; mask &= mask - 1) {
      const at = fieldAt(fields, ctz(mask));
      const difference = readSigned();
      if (difference === 0) store<u64>(at, bswap<u64>(readBits64()));
      else store<f64>(at, load<f64>(at) + difference);
    }
    const tailBytes = load<f64>(fieldAt(fields, TAIL_FIELD));
    if (!(tailBytes >= 0 && tailBytes <= f64(length - tail))) return false;
    const head = headAt(slots, ctz(left));
    copyHead(changetype<usize>(head), fields);
    head.isChanged = 0;
    head.tail = u32(pack + tail);
    head.tailBytes = u32(tailBytes);
    tail += head.tailBytes;
  }
  return wasReadExactly() && tail === length;
}

/** Writes the fields in which a head differs from `fields`, which then are its own. */
function writeHead(head: usize): void {
  store<f64>(fieldAt(head, TAIL_FIELD), f64(changetype<Head>(head).tailBytes));
  let mask: u32 = 0;
  for (let field = 0; field < FIELDS; field += 2) {
    const differs = i64x2.ne(v128.load(fieldAt(head, field)), v128.load(fieldAt(fields, field)));
    mask |= u32(i64x2.bitmask(differs)) << field;
  }
  writeVarint(mask);
  for (; mask !== 0; mask &= mask - 1) {
    const at = fieldAt(fields, ctz(mask));
    const bits = load<u64>(fieldAt(head, ctz(mask)));
    const difference = nearest(reinterpret<f64>(bits) - load<f64>(at));
    if (difference !== 0 && abs(difference) <= MAX_WHOLE && reinterpret<u64>(load<f64>(at) + difference) === bits) {
      writeSigned(difference);
    } else {
      writeByte(0);
      writeBits64(bswap<u64>(bits));
    }
    store<u64>(at, bits);
  }
}

/** Writes `slots` as a pack, and gives its length. */
function writePack(pack: usize): usize {
  moveTo(pack + HEADER_BYTES);
  clearHead(fields);
  for (let left = presence; left !== 0; left &= left - 1) writeHead(slotAt(ctz(left)));
  let length = cursor - pack;
  store<u8>(pack, FORMAT_VERSION);
  store<u32>(pack, bswap<u32>(presence), PRESENCE_AT);
  store<u16>(pack, bswap<u16>(u16(length)), TAILS_START_AT);
  store<u32>(pack, bswap<u32>(checksumOf(pack + PRESENCE_AT, length - PRESENCE_AT)), CHECKSUM_AT);
  for (let left = presence; left !== 0; left &= left - 1) {
    const head = headAt(slots, ctz(left));
    memory.copy(pack + length, head.tail, head.tailBytes);
    length += head.tailBytes;
  }
  return length;
}

/**
 * Fills the heads from `start` on that belong to the same pack as that one, whose bytes must outlast them. `components`
 * ascend. Gives the index of the first head of another pack, or -1 if the pack is damaged.
 */
export function unpackHeads(pack: usize, length: usize, components: usize, start: i32, count: i32, heads: usize): i32 {
  if (!readPack(pack, length)) return -1;
  const number = packOf(get(components, start));
  let index = start;
  for (; index < count && packOf(get(components, index)) === number; index++) {
    const head = headAt(heads, index);
    const slot = slotOf(get(components, index));
    if ((presence >> slot) & 1) copyHead(changetype<usize>(head), slotAt(slot));
    else clearHead(changetype<usize>(head));
    head.component = get(components, index);
  }
  return index;
}

export enum Repacked {
  done,
  damaged,
  /** A head is not of the version that the pack holds. */
  outdated,
}

/**
 * Writes a pack again with those of its `heads` that have changed, or without them if `isRemoval`, and advances their
 * versions. `summary` gets the new length, which is 0 if no head is left; a bit for each head that has samples; the
 * count of all samples; and a bit for each head without notes that waits.
 */
export function repackHeads(
  pack: usize,
  length: usize,
  heads: usize,
  count: i32,
  isRemoval: bool,
  output: usize,
  summary: usize,
): Repacked {
  if (!readPack(pack, length)) return Repacked.damaged;
  for (let index = 0; index < count; index++) {
    const head = headAt(heads, index);
    if (head.isChanged === 0) continue;
    const slot = slotOf(head.component);
    if (head.version !== ((presence >> slot) & 1 ? headAt(slots, slot).version : 0)) return Repacked.outdated;
    head.version++;
    head.isChanged = 0;
    copyHead(slotAt(slot), changetype<usize>(head));
    presence = isRemoval ? presence & ~(1 << slot) : presence | (1 << slot);
  }
  let filled = 0;
  let samples: f64 = 0;
  let waiting = 0;
  for (let left = presence; left !== 0; left &= left - 1) {
    const head = headAt(slots, ctz(left));
    filled |= i32(head.count > 0) << ctz(left);
    samples += head.count;
    waiting |= i32(head.waiting !== 0 && head.hasNotes === 0) << ctz(left);
  }
  set(summary, 0, presence === 0 ? 0 : f64(writePack(output)));
  set(summary, 1, f64(filled));
  set(summary, 2, samples);
  set(summary, 3, f64(waiting));
  return Repacked.done;
}
