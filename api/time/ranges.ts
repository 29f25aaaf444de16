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
  const joined: Range[] = [];
  for (const range of ranges.filter((each) => !isEmpty(each)).sort((a, b) => a.from - b.from || 0)) {
    const last = joined.at(-1);
    if (last && range.from <= last.to + gap) last.to = Math.max(last.to, range.to);
    else joined.push({ from: range.from, to: range.to });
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
  if (isEmpty(limit)) return [];
  const first = firstWhere(ranges, (range) => range.to > limit.from);
  const end = firstWhere(ranges, (range) => range.from >= limit.to);
  return ranges.slice(first, end).map((range) => overlap(range, limit));
}

/** What two lists of normalized ranges share. */
export function intersect(a: readonly Range[], b: readonly Range[]): Range[] {
  return a.length <= b.length ? a.flatMap((range) => clip(b, range)) : intersect(b, a);
}

/** The parts of `ranges` outside `holes`; both are normalized. */
export function subtract(ranges: readonly Range[], holes: readonly Range[]): Range[] {
  const outside = [...holes, { from: Infinity, to: Infinity }].map((hole, i) => ({
    from: holes[i - 1]?.to ?? -Infinity,
    to: hole.from,
  }));
  return intersect(ranges, normalize(outside));
}

/** The one range that covers normalized ranges, of which there is at least one. */
export function extent(ranges: readonly Range[]): Range {
  return hull(ranges[0] as Range, ranges.at(-1) as Range);
}
