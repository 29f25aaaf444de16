import { expect, test } from "vitest";
import {
  ALL_TIME,
  clip,
  extent,
  firstWhere,
  hull,
  intersect,
  isEmpty,
  NO_TIME,
  normalize,
  overlap,
  type Range,
  subtract,
} from "../../api/time/ranges.ts";
import { listOf, seeded } from "../support/random.ts";

const holds = (ranges: Range[], time: number) => ranges.some(({ from, to }) => from <= time && time < to);

/** The normalized ranges of the times that pass. Nothing changes outside 0 to 30. */
function rangesWhere(passes: (time: number) => boolean) {
  const edges = listOf(31, (time) => time).filter((time) => passes(time) !== passes(time - 1));
  const all = [...(passes(-1) ? [-Infinity] : []), ...edges, ...(passes(30) ? [Infinity] : [])];
  return listOf(all.length / 2, (i) => ({ from: all[2 * i], to: all[2 * i + 1] }));
}

test("operations on ranges equal those on their times", () => {
  const random = seeded(1);
  const range = (from = 2 + random(20)) => ({
    from: random(10) ? from : -Infinity,
    to: random(10) ? from - 2 + random(9) : Infinity,
  });
  for (let run = 0; run < 1000; run++) {
    const raw = listOf(random(6), () => Object.freeze(range()));
    const [a, b, limit] = [normalize(raw), normalize(listOf(random(6), () => range())), range()];
    expect(a).toEqual(rangesWhere((time) => holds(raw, time)));
    expect(intersect(a, b)).toEqual(rangesWhere((time) => holds(a, time) && holds(b, time)));
    expect(subtract(a, b)).toEqual(rangesWhere((time) => holds(a, time) && !holds(b, time)));
    expect(clip(a, limit)).toEqual(rangesWhere((time) => holds(a, time) && holds([limit], time)));
    if (a.length > 0) expect(extent(a)).toEqual(a.reduce(hull));
  }
});

test("ranges join across a gap of at most the one given", () => {
  const ranges = listOf(2, (i) => ({ from: 5 * i, to: 5 * i + 2 }));
  expect(normalize(ranges, 2)).toEqual(ranges);
  expect(normalize(ranges, 3)).toEqual([{ from: 0, to: 7 }]);
});

test("no time adds nothing to a hull, and all time takes nothing from an overlap", () => {
  const range = { from: -3, to: 4 };
  expect([hull(range, NO_TIME), overlap(range, ALL_TIME)]).toEqual([range, range]);
  expect([NO_TIME, { from: 1, to: 1 }, range, ALL_TIME].map(isEmpty)).toEqual([true, true, false, false]);
});

test("firstWhere gives the length when nothing passes", () => {
  expect([0, 2, 3, 4].map((least) => firstWhere([1, 2, 2, 3], (item) => item >= least))).toEqual([0, 1, 3, 4]);
});
