// The two columns of a chunk, as docs/storage-format.md lays them out. The host adds the header and the checksum.
import { cursor, moveTo, startReading, wasReadExactly } from "./bytes";
import { readTimes, writeTimes } from "./times";
import { readValues, writeValues, writeValuesAsRead } from "./values";

/** Gives the number of bytes written. `output` needs room for an attempt that is given up: 64 bytes a sample and 256. */
export function encodeColumns(times: usize, values: usize, count: i32, output: usize): usize {
  moveTo(output);
  writeTimes(times, count);
  writeValues(values, count);
  return cursor - output;
}

/** As `encodeColumns`, and quicker, for an edit of the columns that were decoded last. */
export function encodeColumnsAgain(times: usize, values: usize, count: i32, output: usize): usize {
  moveTo(output);
  writeTimes(times, count);
  if (!writeValuesAsRead(values, count)) writeValues(values, count);
  return cursor - output;
}

/** Whether the bytes were well formed. Whatever they hold, writes stay within `count` numbers and the host's slack. */
export function decodeColumns(bytes: usize, length: usize, count: i32, times: usize, values: usize): bool {
  startReading(bytes, length);
  readTimes(times, count);
  readValues(values, count);
  return wasReadExactly();
}
