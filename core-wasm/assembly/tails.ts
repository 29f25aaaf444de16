// Edits the tails of many streams: decodes each, lays the edit over it, encodes it and brings its head up to date.

import { copyCells, get, lowerBound, set } from "./cells";
import { checksumOf } from "./codec/checksum";
import { encodeColumns, encodeColumnsAgain } from "./codec/chunk";
import { at, CHUNK_SAMPLES, COLUMN_BYTES } from "./codec/columns";
import {
  CHECKSUM_BYTES,
  COUNT_AT,
  decodeNumbers,
  EXTRA_START_AT,
  FORMAT_VERSION,
  HEADER_BYTES,
  TAG_AT,
} from "./codec/numbers";
import { Head, headAt } from "./heads";
import { overlay } from "./samples";

/** What `editTails` says of a spill: the stream's position, the chunk's address and length, and its first and last times. */
export const SPILL_CELLS = 5;

const times = memory.data(COLUMN_BYTES, 16);
const values = memory.data(COLUMN_BYTES, 16);
const overlaidTimes = memory.data(COLUMN_BYTES, 16);
const overlaidValues = memory.data(COLUMN_BYTES, 16);

/** What stays the same from one call to the next, or goes on. The host fills it with numbers. */
@unmanaged
class Terms {
  tag: f64 = 0;
  meanCapacity: f64 = 0;
  now: f64 = 0;
  /** The free memory for new tails. */
  roomFrom: f64 = 0;
  roomTo: f64 = 0;
  spillCount: f64 = 0;
}

/** The most samples in a stream's tail. It differs by key, so that streams which grow in step spill at different times. */
export function tailCapacity(component: f64, mean: i32): i32 {
  return mean - (mean >> 2) + i32(i64(component) % i64(max(1, mean >> 1)));
}

/** Into `times` and `values`. Gives the count, or -1 unless the tail is intact and holds plain numbers of this type. */
function decodeTail(head: Head, tag: u8): i32 {
  return head.tailBytes === 0 ? 0 : decodeNumbers(head.tail, head.tailBytes, tag, times, values);
}

/** Writes some of `times` and `values` as a chunk at the start of the room, and gives its length. */
function encodeChunk(start: i32, end: i32, isLikeOld: bool, terms: Terms): u32 {
  const chunk = usize(terms.roomFrom);
  const encode = isLikeOld ? encodeColumnsAgain : encodeColumns;
  const length = usize(HEADER_BYTES) + encode(at(times, start), at(values, start), end - start, chunk + HEADER_BYTES);
  store<u8>(chunk, FORMAT_VERSION);
  store<u8>(chunk, u8(terms.tag), TAG_AT);
  store<u16>(chunk, end - start, COUNT_AT);
  store<u16>(chunk, 0, EXTRA_START_AT);
  store<u32>(chunk + length, checksumOf(chunk, length));
  terms.roomFrom += f64(length + CHECKSUM_BYTES);
  return u32(length + CHECKSUM_BYTES);
}

function spill(stream: i32, count: i32, terms: Terms, spills: usize): void {
  const cells = at(spills, i32(terms.spillCount++) * SPILL_CELLS);
  set(cells, 0, f64(stream));
  set(cells, 1, terms.roomFrom);
  set(cells, 2, f64(encodeChunk(0, count, true, terms)));
  set(cells, 3, get(times, 0));
  set(cells, 4, get(times, count - 1));
}

/** Makes the samples from `start` to `count` the tail. The stream had `oldCount` of those in `times` before. */
function replaceTail(head: Head, oldCount: i32, start: i32, count: i32, terms: Terms): void {
  // The encoder searches anew each time that the tail has doubled, since a longer one may have a better layout.
  const isLikeOld = start === 0 && clz(count) === clz(oldCount);
  if (head.count === f64(oldCount)) head.first = count > 0 ? get(times, 0) : Infinity;
  head.count += f64(count - oldCount);
  head.last = count > 0 ? get(times, count - 1) : -Infinity;
  head.tailFrom = count > 0 ? get(times, start) : Infinity;
  head.tail = u32(terms.roomFrom);
  head.tailBytes = count > 0 ? encodeChunk(start, count, isLikeOld, terms) : 0;
  head.modifiedAt = terms.now;
  head.isChanged = 1;
}

/**
 * Makes the edits from `start` on, and gives the index of the first for which the room is too small, or `editCount`.
 * `changed` gets each one's range, or NaN if a tail cannot take it. A tail that an append overfills keeps the new samples,
 * and the others are listed in `spills`.
 */
export function editTails(
  heads: usize,
  streams: usize,
  offsets: usize,
  newTimes: usize,
  newValues: usize,
  cleared: usize,
  start: i32,
  editCount: i32,
  terms: Terms,
  changed: usize,
  spills: usize,
): i32 {
  for (let edit = start; edit < editCount; edit++) {
    const stream = load<i32>(streams + (usize(edit) << 2));
    const head = headAt(heads, stream);
    const offset = load<i32>(offsets + (usize(edit) << 2));
    const newCount = load<i32>(offsets + (usize(edit) << 2), 4) - offset;
    const clearFrom = get(cleared, 2 * edit);
    const clearTo = get(cleared, 2 * edit + 1);
    const range = at(changed, 2 * edit);
    v128.store(range, f64x2.splat(NaN));

    const oldCount = stream < 0 ? -1 : decodeTail(head, u8(terms.tag));
    if (oldCount < 0 || oldCount + newCount > CHUNK_SAMPLES) continue;
    // The encoder needs room for attempts that it gives up, and may write two chunks.
    if (f64(64 * (oldCount + newCount) + 1024) > terms.roomTo - terms.roomFrom) return edit;
    const from = min(newCount > 0 ? get(newTimes, offset) : Infinity, clearFrom < clearTo ? clearFrom : Infinity);
    const hasChunks = head.count > f64(oldCount);
    if (hasChunks && from < min(head.tailFrom, head.last + 1)) continue;

    const kept = from > head.last ? oldCount : lowerBound(times, 0, oldCount, from);
    const overlaid = overlay(
      at(times, kept),
      at(values, kept),
      oldCount - kept,
      at(newTimes, offset),
      at(newValues, offset),
      newCount,
      clearFrom,
      clearTo,
      overlaidTimes,
      overlaidValues,
      range,
    );
    set(range, 1, get(range, 1) + 1);
    if (get(range, 0) === Infinity) continue;
    if (overlaid === 1) {
      set(times, kept, get(overlaidTimes, 0));
      set(values, kept, get(overlaidValues, 0));
    } else {
      copyCells(times, kept, overlaidTimes, 0, overlaid);
      copyCells(values, kept, overlaidValues, 0, overlaid);
    }

    const count = kept + overlaid;
    const capacity = tailCapacity(head.component, i32(terms.meanCapacity));
    const spilled = count > max(capacity, oldCount) ? lowerBound(times, 0, count, head.last + 1) : 0;
    // Only the chunks can tell the last time of a stream that loses its whole tail.
    const fits = count === 0 ? !hasChunks : spilled < count && count - spilled <= max(capacity, oldCount);
    if (!fits) {
      v128.store(range, f64x2.splat(NaN));
      continue;
    }
    if (spilled > 0) spill(stream, spilled, terms, spills);
    replaceTail(head, oldCount, spilled, count, terms);
  }
  return editCount;
}
