/** `[from, to)` in epoch milliseconds. Either end may be infinite. */
export interface Range {
  from: number;
  to: number;
}

export const ALL_TIME: Range = { from: -Infinity, to: Infinity };

/** Empty, and no part of any hull. */
export const NO_TIME: Range = { from: Infinity, to: -Infinity };

export const isEmpty = (range: Range): boolean => !(range.from < range.to);

export const overlap = (a: Range, b: Range): Range => ({ from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) });

export const hull = (a: Range, b: Range): Range => ({ from: Math.min(a.from, b.from), to: Math.max(a.to, b.to) });

/** Sorted, with no empty range, and with those that touch or lie within `gap` of each other joined. */
export function normalize(ranges: readonly Range[], gap = 0): Range[] {
  // Most lists are short and in order, and a sort costs more than all the rest.
  let sorted = true;
  for (let i = 1; i < ranges.length; i++) sorted &&= (ranges[i - 1] as Range).from <= (ranges[i] as Range).from;
  const joined: Range[] = [];
  let last: Range | undefined;
  for (const { from, to } of sorted ? ranges : ranges.toSorted((a, b) => a.from - b.from || 0)) {
    if (!(from < to)) continue;
    if (last && from <= last.to + gap) last.to = Math.max(last.to, to);
    else {
      last = { from, to };
      joined.push(last);
    }
  }
  return joined;
}

/** The index of the first item that passes a test which, once passed, all later items pass too. */
export function firstWhere<T>(items: ArrayLike<T>, passes: (item: T) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The parts of normalized ranges that lie within `limit`. */
export function clip(ranges: readonly Range[], limit: Range): Range[] {
  const parts: Range[] = [];
  clipInto(parts, ranges, limit);
  return parts;
}

function clipInto(parts: Range[], ranges: readonly Range[], limit: Range): void {
  if (isEmpty(limit)) return;
  const first = ranges.length > 1 ? firstWhere(ranges, (range) => range.to > limit.from) : 0;
  for (let i = first; i < ranges.length && (ranges[i] as Range).from < limit.to; i++) {
    if ((ranges[i] as Range).to > limit.from) parts.push(overlap(ranges[i] as Range, limit));
  }
}

/** What two lists of normalized ranges share. */
export function intersect(a: readonly Range[], b: readonly Range[]): Range[] {
  if (a.length > b.length) return intersect(b, a);
  const parts: Range[] = [];
  for (const range of a) clipInto(parts, b, range);
  return parts;
}

/** The parts of `ranges` outside `holes`; both are normalized. */
export function subtract(ranges: readonly Range[], holes: readonly Range[]): Range[] {
  const parts: Range[] = [];
  let from = -Infinity;
  for (const hole of holes) {
    clipInto(parts, ranges, { from, to: hole.from });
    from = hole.to;
  }
  clipInto(parts, ranges, { from, to: Infinity });
  return parts;
}

/** The one range that covers normalized ranges, of which there is at least one. */
export function extent(ranges: readonly Range[]): Range {
  return hull(ranges[0] as Range, ranges.at(-1) as Range);
}

/** An open end as the API gives it. */
export const finiteOrNull = (time: number): number | null => (Number.isFinite(time) ? time : null);
