// Exceptions: the values of a scaled segment that no integer comes close to, stored bit for bit.
import { malformed, readBits64, readVarint, within, writeBits64, writeVarint } from "./bytes";
import { at, bitsAt, CHUNK_SAMPLES, numberAt } from "./columns";

/** A value further than this many ULPs from its approximation is an exception. A power of two. */
export const MAX_CORRECTION: i64 = 1 << 30;

const positions = memory.data(CHUNK_SAMPLES * 2, 2);
let exceptionCount = 0;

function isCorrectable(correction: f64): bool {
  return abs(correction) <= f64(MAX_CORRECTION);
}

/** Notes the exceptions for `writeExceptions`, and gives each its neighbour's integer so that it widens no frame. */
export function setExceptionsAside(integers: usize, corrections: usize, count: i32): void {
  let firstRegular = 0;
  while (firstRegular < count - 1 && !isCorrectable(numberAt(corrections, firstRegular))) firstRegular++;
  exceptionCount = 0;
  for (let index = 0; index < count; index++) {
    if (isCorrectable(numberAt(corrections, index))) continue;
    store<u16>(positions + 2 * exceptionCount++, index);
    store<f64>(at(integers, index), numberAt(integers, max(index - 1, firstRegular)));
    store<f64>(at(corrections, index), 0);
  }
}

export function writeExceptions(values: usize): void {
  writeVarint(exceptionCount);
  let previous: u64 = 0;
  for (let exception = 0, next = 0; exception < exceptionCount; exception++) {
    const index = i32(load<u16>(positions + 2 * exception));
    const bits = bitsAt(values, index);
    writeVarint(((index - next) << 1) | i32(bits !== previous));
    if (bits !== previous) writeBits64(bits);
    previous = bits;
    next = index + 1;
  }
}

export function readExceptions(values: usize, count: i32): void {
  let bits: u64 = 0;
  for (let left = within(readVarint(), 0, count), next = 0; left > 0; left--) {
    const entry = readVarint();
    const index = next + within(entry >> 1, 0, count - next - 1);
    if (entry & 1) bits = readBits64();
    if (malformed) return;
    store<u64>(at(values, index), bits);
    next = index + 1;
  }
}
