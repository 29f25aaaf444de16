// Finds the rows that hold the same cells, so that the host computes a function of text once for all of them.
import { set } from "./cells";

function bits(column: usize, row: i32): u64 {
  return load<u64>(column + ((<usize>row) << 3));
}

function group(
  a: usize,
  b: usize,
  c: usize,
  single: bool,
  count: i32,
  slots: usize,
  slotBits: i32,
  firsts: usize,
  out: usize,
): i32 {
  const golden = (u64(0x9e3779b9) << 32) | u64(0x7f4a7c15);
  const lastSlot = (1 << slotBits) - 1;
  let groups = 0;
  for (let row = 0; row < count; row++) {
    const x = bits(a, row);
    const y = single ? 0 : bits(b, row);
    const z = single ? 0 : bits(c, row);
    // A whole number's low bits are all zero, so the high ones are folded down before they are spread.
    let hash = (x ^ (x >> 32)) * golden;
    if (!single) hash = (((hash ^ y ^ (y >> 32)) * golden) ^ z ^ (z >> 32)) * golden;
    for (let slot = <i32>(hash >> <u64>(64 - slotBits)); ; slot = (slot + 1) & lastSlot) {
      let taken = load<i32>(slots + ((<usize>slot) << 2));
      if (taken === 0) {
        store<i32>(firsts + ((<usize>groups) << 2), row);
        taken = ++groups;
        store<i32>(slots + ((<usize>slot) << 2), taken);
      }
      const first = load<i32>(firsts + ((<usize>(taken - 1)) << 2));
      if (bits(a, first) !== x || (!single && (bits(b, first) !== y || bits(c, first) !== z))) continue;
      set(out, row, <f64>(taken - 1));
      break;
    }
  }
  return groups;
}

/**
 * Numbers the distinct rows of three columns from 0 into `out`, lists each one's first row in `firsts`, and counts them.
 * `slots` is a hash table of 2^slotBits words, more than there are rows.
 */
export function groupRows(
  a: usize,
  b: usize,
  c: usize,
  count: i32,
  slots: usize,
  slotBits: i32,
  firsts: usize,
  out: usize,
): i32 {
  memory.fill(slots, 0, (<usize>4) << slotBits);
  if (a === b && a === c) return inline.always(group(a, b, c, true, count, slots, slotBits, firsts, out));
  return inline.always(group(a, b, c, false, count, slots, slotBits, firsts, out));
}
