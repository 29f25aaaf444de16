// Splits a chunk's values into segments and picks the kind of each.
import {
  cursor,
  malformed,
  moveTo,
  readBits64,
  readByte,
  readVarint,
  reject,
  skip,
  within,
  writeBits64,
} from "./bytes";
import { at, bitsAt } from "./columns";
import { commonDivisor, floatDivisor, isSampleExact, isSampleOfFloats, SAMPLE_SIZE, takeSample } from "./divisors";
import { findProducts, productDivisor, productFactor, SHORTEST_PRODUCT_RUN } from "./products";
import { matchProducts, readDivisor, readFactor, readScaled, writeProducts, writeScaled } from "./scaled";
import {
  CONSTANT,
  FLOAT_BITS,
  HAS_CORRECTIONS,
  HAS_EXCEPTIONS,
  HAS_FACTOR,
  KIND_BITS,
  RATIO,
  RAW,
  ROUNDED_RATIO,
  startSegment,
} from "./segment";

export function writeValues(values: usize, count: i32): void {
  for (let done = 0; done < count; ) {
    const rest = at(values, done);
    let length = findProducts(rest, count - done);
    if (length > 0) {
      writeProducts(length, productDivisor, productFactor);
    } else {
      // A factor that changes within the first few values should not cost the run after it.
      const lead = SHORTEST_PRODUCT_RUN;
      length = findProducts(at(rest, lead), min(lead, count - done - lead)) > 0 ? lead : count - done;
      writeSegments(rest, length);
    }
    done += length;
  }
}

/** The header of the values that `readValues` read last, if they were one segment. Otherwise `RAW`. */
let readHeader: u32 = RAW;

/**
 * For values that are much like those that `readValues` read last: scales them as those were, without a search. Gives
 * false, having written nothing, if they do not fit as well.
 */
export function writeValuesAsRead(values: usize, count: i32): bool {
  const kind = readHeader & KIND_BITS;
  if (kind < RATIO || readHeader & HAS_EXCEPTIONS) return false;
  if (readHeader & HAS_FACTOR) {
    if (matchProducts(values, count, readDivisor, readFactor) < count) return false;
    writeProducts(count, readDivisor, readFactor);
    return true;
  }
  const start = cursor;
  writeScaled(values, count, kind, readDivisor);
  const newFlags = load<u8>(start) & ~readHeader & (HAS_CORRECTIONS | HAS_EXCEPTIONS);
  if (newFlags === 0 && cursor - start < usize(8 * count)) return true;
  moveTo(start);
  return false;
}

function writeSegments(values: usize, count: i32): void {
  const start = cursor;
  if (repeatsOfFirst(values, count) < count && writeAsIntegers(values, count) && cursor - start < usize(8 * count)) {
    return;
  }
  moveTo(start);
  writeVerbatim(values, count);
}

function writeAsIntegers(values: usize, count: i32): bool {
  takeSample(values, count, (count / SAMPLE_SIZE) | 1, SAMPLE_SIZE);
  if (isSampleOfFloats()) {
    const divisor = floatDivisor();
    if (divisor === 0) writeScaled(values, count, FLOAT_BITS, 1);
    else writeScaled(values, count, isSampleExact(divisor) ? RATIO : ROUNDED_RATIO, divisor);
    return true;
  }
  const divisor = commonDivisor();
  if (divisor > 0) writeScaled(values, count, RATIO, divisor);
  return divisor > 0;
}

/** Raw segments, and a constant one for each run of equal values. */
function writeVerbatim(values: usize, count: i32): void {
  for (let done = 0; done < count; ) {
    const rest = at(values, done);
    let length = repeatsOfFirst(rest, count - done);
    if (length > 1) {
      startSegment(CONSTANT, length);
      writeBits64(bitsAt(rest, 0));
    } else {
      length = lengthBeforeRepeat(rest, count - done);
      startSegment(RAW, length);
      memory.copy(cursor, rest, 8 * length);
      moveTo(at(cursor, length));
    }
    done += length;
  }
}

function repeatsOfFirst(values: usize, count: i32): i32 {
  let length = 1;
  while (length < count && bitsAt(values, length) === bitsAt(values, 0)) length++;
  return length;
}

function lengthBeforeRepeat(values: usize, count: i32): i32 {
  for (let index = 1; index < count; index++) {
    if (bitsAt(values, index) === bitsAt(values, index - 1)) return index - 1;
  }
  return count;
}

/** May write one number past `count`. */
export function readValues(values: usize, count: i32): void {
  for (let done = 0; done < count; ) {
    const header = readByte();
    const length = within(readVarint(), 1, count - done);
    if (malformed) return;
    const kind = header & KIND_BITS;
    readHeader = length === count ? header : RAW;
    if (header === RAW) readRaw(at(values, done), length);
    else if (header === CONSTANT) readConstant(at(values, done), length);
    else if (kind >= RATIO && kind <= FLOAT_BITS) readScaled(at(values, done), length, header);
    else reject();
    done += length;
  }
}

function readRaw(values: usize, count: i32): void {
  const source = cursor;
  if (skip(8 * count)) memory.copy(values, source, 8 * count);
}

function readConstant(values: usize, count: i32): void {
  const pair = i64x2.splat(readBits64());
  for (let index = 0; index < count; index += 2) v128.store(at(values, index), pair);
}
