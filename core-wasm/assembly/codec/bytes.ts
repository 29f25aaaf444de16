// One cursor serves the chunk being written or read. A read past the end gives zeros and marks the chunk as malformed.
export let cursor: usize = 0;
export let malformed = false;
let end: usize = 0;

export function moveTo(position: usize): void {
  cursor = position;
}

export function writeByte(byte: u32): void {
  store<u8>(cursor++, byte);
}

export function writeBits64(bits: u64): void {
  store<u64>(cursor, bits);
  cursor += 8;
}

export function writeVarint(value: u64): void {
  let rest = value;
  for (; rest >= 0x80; rest >>= 7) writeByte(u32(rest) | 0x80);
  writeByte(u32(rest));
}

export function writeSigned(whole: f64): void {
  const value = i64(whole);
  writeVarint((value << 1) ^ (value >> 63));
}

export function startReading(bytes: usize, length: usize): void {
  cursor = bytes;
  end = bytes + length;
  malformed = false;
}

export function reject(): void {
  malformed = true;
}

export function wasReadExactly(): bool {
  return !malformed && cursor === end;
}

/** Steps over `length` bytes, if there are that many. */
export function skip(length: usize): bool {
  if (length > end - cursor) malformed = true;
  else cursor += length;
  return !malformed;
}

export function readByte(): u32 {
  return skip(1) ? load<u8>(cursor - 1) : 0;
}

export function readBits64(): u64 {
  return skip(8) ? load<u64>(cursor - 8) : 0;
}

export function readVarint(): u64 {
  let value: u64 = 0;
  for (let shift: u64 = 0; shift < 56; shift += 7) {
    const byte = readByte();
    value |= u64(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  reject();
  return 0;
}

export function readUnsigned(): f64 {
  return f64(i64(readVarint()));
}

export function readSigned(): f64 {
  const zigzag = i64(readVarint());
  return f64((zigzag >> 1) ^ -(zigzag & 1));
}

/** `value` if it lies in `least..most`; otherwise the chunk is malformed. Every length and position passes here. */
export function within(value: u64, least: i32, most: i32): i32 {
  if (i64(value) >= i64(least) && i64(value) <= i64(most)) return i32(value);
  reject();
  return 0;
}
