// Values are stored in segments, each of one kind. A segment starts with its kind, its flags and its length.
import { writeByte, writeVarint } from "./bytes";

export const RAW: u32 = 0;
export const CONSTANT: u32 = 1;
/** `integer / divisor * factor`. */
export const RATIO: u32 = 2;
/** A ratio, rounded to a 32-bit float. */
export const ROUNDED_RATIO: u32 = 3;
/** The integer is the bits of a 32-bit float. */
export const FLOAT_BITS: u32 = 4;

export const HAS_FACTOR: u32 = 0x20;
export const HAS_CORRECTIONS: u32 = 0x40;
export const HAS_EXCEPTIONS: u32 = 0x80;
export const KIND_BITS: u32 = 0x1f;

export function startSegment(header: u32, length: i32): void {
  writeByte(header);
  writeVarint(length);
}
