// The integer block: whole numbers or their differences, bit-packed in a frame, with patches for the outliers.
import {
  malformed,
  readByte,
  readSigned,
  readUnsigned,
  readVarint,
  within,
  writeByte,
  writeSigned,
  writeVarint,
} from "./bytes";
import { at, numberAt, pairAt } from "./columns";
import { base, chooseFrame, largestOffset, patchCount, prefersDeltas, step, width } from "./frame";
import { MAX_WIDTH, pack, unpack } from "./packing";

const WIDTH_BITS: u32 = 0x3f;
const DELTAS: u32 = 0x40;
const PATCHED: u32 = 0x80;

/** Overwrites the working column, whose numbers must be whole and within `MAX_WHOLE` of zero. */
export function writeIntegers(column: usize, count: i32): void {
  const first = numberAt(column, 0);
  const deltas = prefersDeltas(column, count);
  const length = deltas ? count - 1 : count;
  if (deltas) takeDifferences(column, length);
  chooseFrame(column, length);
  writeByte(u32(width) | (deltas ? DELTAS : 0) | (patchCount > 0 ? PATCHED : 0));
  if (deltas) writeSigned(first);
  writeSigned(base);
  writeVarint(i64(step));
  pack(column, length, base, step, width);
  if (patchCount > 0) writePatches(column);
}

function takeDifferences(column: usize, length: i32): void {
  for (let index = 0; index < length; index += 2) {
    v128.store(at(column, index), f64x2.sub(pairAt(column, index + 1), pairAt(column, index)));
  }
}

function writePatches(column: usize): void {
  const low = base;
  const high = base + step * largestOffset(width);
  writeVarint(patchCount);
  for (let left = patchCount, next = 0; left > 0; left--) {
    let index = next;
    while (numberAt(column, index) >= low && numberAt(column, index) <= high) index++;
    writeVarint(index - next);
    writeSigned((numberAt(column, index) - low) / step);
    next = index + 1;
  }
}

/** May write one number past `count`. */
export function readIntegers(column: usize, count: i32): void {
  const header = readByte();
  const offsetWidth = within(header & WIDTH_BITS, 0, MAX_WIDTH);
  const start = header & DELTAS ? 1 : 0;
  if (start > 0) store<f64>(column, readSigned());
  const frameBase = readSigned();
  const frameStep = readUnsigned();
  unpack(at(column, start), count - start, frameBase, frameStep, offsetWidth);
  if (header & PATCHED) readPatches(at(column, start), count - start, frameBase, frameStep);
  if (start > 0) accumulate(column, count);
}

function readPatches(column: usize, count: i32, frameBase: f64, frameStep: f64): void {
  for (let left = within(readVarint(), 0, count), next = 0; left > 0; left--) {
    const index = next + within(readVarint(), 0, count - next - 1);
    if (malformed) return;
    store<f64>(at(column, index), frameBase + frameStep * readSigned());
    next = index + 1;
  }
}

function accumulate(column: usize, count: i32): void {
  let total = numberAt(column, 0);
  // Sums of whole numbers are exact in any order, so only one addition in two waits for the one before.
  for (let index = 1; index < count; index += 2) {
    const first = numberAt(column, index);
    const both = first + numberAt(column, index + 1);
    store<f64>(at(column, index), total + first);
    total += both;
    store<f64>(at(column, index), total, 8);
  }
}
