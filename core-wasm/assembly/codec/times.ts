// Times are runs on a regular grid, or else an integer block.
import {
  cursor,
  malformed,
  moveTo,
  readByte,
  readSigned,
  readUnsigned,
  readVarint,
  reject,
  within,
  writeByte,
  writeSigned,
  writeVarint,
} from "./bytes";
import { at, COLUMN_BYTES, numberAt } from "./columns";
import { readIntegers, writeIntegers } from "./integers";

const GRID: u32 = 0;
const IRREGULAR: u32 = 1;

/** A gap takes two bytes, so with shorter runs than this, packed differences are smaller. */
const SHORTEST_MEAN_RUN = 8;

const working = memory.data(COLUMN_BYTES, 16);

export function writeTimes(times: usize, count: i32): void {
  const start = cursor;
  if (writeGrid(times, count)) return;
  moveTo(start);
  writeByte(IRREGULAR);
  memory.copy(working, times, usize(count) << 3);
  writeIntegers(working, count);
}

function writeGrid(times: usize, count: i32): bool {
  let step: f64 = count > 1 ? Infinity : 1;
  for (let index = 1; index < min(count, 8); index++) step = min(step, gapBefore(times, index));
  writeByte(GRID);
  writeSigned(numberAt(times, 0));
  writeVarint(i64(step));
  let gapsLeft = count / SHORTEST_MEAN_RUN + 1;
  let runStart = 0;
  for (let block = 1; block < count; block += 64) {
    for (let breaks = findBreaks(at(times, block), min(64, count - block), step); breaks !== 0; breaks &= breaks - 1) {
      const index = block + i32(ctz(breaks));
      const steps = nearest(gapBefore(times, index) / step);
      if (steps * step !== gapBefore(times, index) || gapsLeft-- === 0) return false;
      writeVarint(index - runStart);
      writeVarint(i64(steps) - 1);
      runStart = index;
    }
  }
  writeVarint(count - runStart);
  return true;
}

function gapBefore(times: usize, index: i32): f64 {
  return numberAt(times, index) - numberAt(times, index - 1);
}

/** A bit for each of up to 64 times that is not one step after the time before it. */
function findBreaks(times: usize, count: i32, step: f64): u64 {
  const steps = f64x2.splat(step);
  let breaks: u64 = 0;
  let index = 0;
  do {
    const before = at(times, index - 1);
    const first = f64x2.ne(f64x2.sub(v128.load(before, 8), v128.load(before)), steps);
    const second = f64x2.ne(f64x2.sub(v128.load(before, 24), v128.load(before, 16)), steps);
    breaks |= u64(i32x4.bitmask(i16x8.narrow_i32x4_s(first, second))) << u64(index);
    index += 4;
  } while (index < count);
  return breaks & (u64.MAX_VALUE >> u64(64 - count));
}

/** May write three numbers past `count`. */
export function readTimes(times: usize, count: i32): void {
  const layout = readByte();
  if (layout === GRID) readGrid(times, count);
  else if (layout === IRREGULAR) readIntegers(times, count);
  else reject();
}

function readGrid(times: usize, count: i32): void {
  let time = readSigned();
  const step = readUnsigned();
  const strides = f64x2.splat(4 * step);
  for (let index = 0; index < count; ) {
    if (index > 0) time += step * readUnsigned();
    const length = within(readVarint(), 1, count - index);
    if (malformed) return;
    let first = f64x2(time, time + step);
    let second = f64x2.add(first, f64x2.splat(2 * step));
    let output = at(times, index);
    const end = at(output, length);
    do {
      v128.store(output, first);
      v128.store(output, second, 16);
      first = f64x2.add(first, strides);
      second = f64x2.add(second, strides);
      output += 32;
    } while (output < end);
    time += step * f64(length);
    index += length;
  }
}
