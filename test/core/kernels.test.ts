import { describe, expect, test } from "vitest";
import { BUILT_IN_CYCLES, type Cycle } from "../../api/time/cycles.ts";
import { gridOf, INSTANTS } from "../../api/time/grid.ts";
import { boundariesIn, endsOf, lastMillisecondsOf, startsOf } from "../../core-wasm/grid.ts";
import { inCore, scratch } from "../../core-wasm/host.ts";
import * as samples from "../../core-wasm/samples.ts";
import { addRows, newSums, totalsOf } from "../../core-wasm/sums.ts";
import * as windows from "../../core-wasm/windows.ts";
import { sum } from "../model/paper.ts";
import { listOf, seeded } from "../support/random.ts";
import { addSparse, combineSparseInto, countIntervals, poolInto } from "./inner-kernels.ts";

const HOUR = 3_600_000;
const BEFORE_A_SHORT_DAY = Date.UTC(2025, 2, 27);
const grid = (name: string, zone: string) => gridOf(BUILT_IN_CYCLES.get(name) as Cycle, zone);
const at = (cells: ArrayLike<number>, index: number) => cells[index] as number;
const distinct = (cells: number[]) => [...new Set(cells)].sort((a, b) => a - b);
const pairs = ({ times, values }: samples.Samples) => [...times].map((time, i) => [time, at(values, i)] as const);
const holds = (ranges: samples.Range[], time: number) => ranges.some(({ from, to }) => from <= time && time < to);

function generator(length: number, seed: number) {
  const random = seeded(1000 * seed + length);
  function times(count = length, stride = 4, first = -20) {
    let time = first;
    return listOf(count, () => (time += 1 + random(stride)));
  }
  const values = (gaps = false) => listOf(length, () => (gaps && random(4) === 0 ? NaN : (random(9) - 3) / 10));
  function ranges(stride = 20, first = -30) {
    const edges = times(2 * random(5), stride, first);
    return listOf(edges.length / 2, (i) => ({ from: at(edges, 2 * i), to: at(edges, 2 * i + 1) }));
  }
  const series = (gaps = false) => ({ times: inCore(times()), values: inCore(values(gaps)) });
  return { length, random, times, values, ranges, series };
}

/** Odd lengths end in half a vector. */
function check(name: string, body: (given: ReturnType<typeof generator>) => void) {
  test(name, () => {
    for (const length of [0, 1, 2, 3, 7, 16, 33, 129])
      for (let seed = 0; seed < 6; seed++) scratch(() => body(generator(length, seed)));
  });
}

describe("samples", () => {
  check("searching and slicing", ({ series, random }) => {
    const all = series();
    const range = { from: random(40) - 25, to: 15 + random(40) };
    const inside = pairs(all).filter(([time]) => holds([range], time));
    expect(samples.lowerBound(all.times, range.from)).toBe(all.times.filter((time) => time < range.from).length);
    expect(pairs(samples.samplesWithin(all, range))).toEqual(inside);
    expect([...samples.timesWithin(all.times, range)]).toEqual(inside.map(([time]) => time));
    expect(pairs(samples.sliceSamples(all, 1, 4))).toEqual(pairs(all).slice(1, 4));
  });

  check("shifted, filledColumn and concatenate", ({ times, length }) => {
    const cells = times();
    const joined = samples.concatenate([samples.shifted(inCore(cells), 7), samples.filledColumn(length, 2)]);
    expect([...joined]).toEqual([...cells.map((cell) => cell + 7), ...cells.map(() => 2)]);
  });

  check("samplesInRanges and timesInRanges", ({ series, ranges, random }) => {
    const [all, kept, shift] = [series(), ranges(), random(5)];
    const expected = pairs(all).filter(([time]) => holds(kept, time + shift));
    expect(pairs(samples.samplesInRanges(all, kept, shift))).toEqual(expected);
    expect([...samples.timesInRanges(all.times, kept)]).toEqual([...all.times].filter((time) => holds(kept, time)));
  });

  check("dropGaps", ({ series }) => {
    const all = series(true);
    const expected = pairs(all).filter(([, value]) => !Number.isNaN(value));
    expect(pairs(samples.dropGaps(all))).toEqual(expected);
  });

  check("translate", ({ length, random }) => {
    const [table, indexes] = [[5, NaN, -1.5], listOf(length, () => at([0, 1, 2, NaN], random(4)))];
    const cells = inCore(indexes);
    samples.translate(cells, table);
    expect([...cells]).toEqual(indexes.map((index) => table[index] ?? NaN));
  });

  check("sortDistinct", ({ times, length, random }) => {
    for (const cells of [[...times(), ...times(), ...times()], times().reverse(), listOf(length, () => random(9))])
      expect([...samples.sortDistinct(inCore(cells))]).toEqual(distinct(cells));
  });

  check("overlay", ({ series, random }) => {
    const [old, fresh, cleared] = [series(), series(), { from: random(40) - 20, to: random(60) }];
    fresh.values = fresh.values.map((value) => (random(4) ? value : samples.REMOVED));
    const before = new Map(pairs(old));
    const after = new Map([...pairs(old).filter(([time]) => !holds([cleared], time)), ...pairs(fresh)]);
    for (const [time, value] of after) if (value === samples.REMOVED) after.delete(time);
    const differing = [...old.times, ...fresh.times].filter((time) => before.get(time) !== after.get(time));
    const result = samples.overlay(old, fresh, cleared);
    expect(pairs(result.samples)).toEqual([...after].sort(([a], [b]) => a - b));
    expect(result.changed).toEqual({ from: Math.min(...differing), to: Math.max(...differing) + 1 });
    expect(samples.overlay(old, old, cleared).changed.to).toBe(-Infinity);
  });
});

describe.each([
  ["fixed intervals around 1970", grid("hour", "Asia/Kathmandu"), HOUR, -20 * HOUR],
  ["calendar days", grid("day", "Europe/London"), 20 * HOUR, BEFORE_A_SHORT_DAY],
  ["instants", INSTANTS, 3, -20],
])("grids of %s", (_, on, stride, first) => {
  check("starts, ends and last milliseconds", ({ times, length }) => {
    const cells = distinct(times(length, stride, first).map((time, i) => (i % 3 ? time : on.endOf(time) - (i % 2))));
    const starts = cells.map(on.startOf);
    expect([...startsOf(inCore(cells), on)]).toEqual(starts);
    expect([...endsOf(inCore(cells), on)]).toEqual(cells.map(on.endOf));
    expect([...lastMillisecondsOf(inCore(starts), on)]).toEqual(cells.map((time) => on.endOf(time) - 1));
    expect([...startsOf(inCore(cells.toReversed()), on)]).toEqual(starts.toReversed());
  });

  check("boundariesIn", ({ length, random }) => {
    const range = { from: on.startOf(first) + random(2), to: on.endOf(first + length * stride) + random(2) };
    const expected = [];
    for (let time = on.startOf(first); time < range.to; time = on.endOf(time))
      if (time >= range.from) expected.push(time);
    expect([...boundariesIn(on, range)]).toEqual(expected);
  });
});

describe.each([
  ["hours in days", grid("hour", "Asia/Kathmandu"), grid("day", "Europe/London")],
  ["days in weeks", grid("day", "Europe/London"), grid("week", "UTC")],
])("%s", (_, input, outer) => {
  check("countIntervals", ({ times, ranges, length }) => {
    const starts = times(length, 30 * HOUR, BEFORE_A_SHORT_DAY).map(outer.startOf);
    const during = ranges(100 * HOUR, BEFORE_A_SHORT_DAY);
    const expected = starts.map((start) => {
      let count = 0;
      for (let end = input.endOf(start); end <= outer.endOf(start); end = input.endOf(end))
        if (holds(during, end - 1)) count++;
      return count;
    });
    expect([...countIntervals(inCore(starts), outer, input, during)]).toEqual(expected);
  });
});

type Pair = readonly [time: number, value: number];

/** Each gives the value and its extra, of at least one sample in time order. */
const FOLDS: Record<windows.Fold, (held: Pair[]) => number[]> = {
  sum: (held) => [sum(held.map(([, value]) => value)), held.length],
  min: (held) => held.reduce((best, each) => (each[1] < best[1] ? each : best)).toReversed(),
  max: (held) => held.reduce((best, each) => (each[1] > best[1] ? each : best)).toReversed(),
  first: (held) => (held[0] as Pair).toReversed(),
  last: (held) => (held.at(-1) as Pair).toReversed(),
};

const rowsOf = ({ starts, values, extras, lasts }: windows.Windows) =>
  [...starts].map((start, i) => [start, values[i], extras[i], lasts[i]]);

describe.each(Object.keys(FOLDS) as windows.Fold[])("the fold %s", (fold) => {
  check("foldWindows, in two pieces", ({ times, values, length, random }) => {
    const on = grid("day", random(2) ? "UTC" : "Europe/London");
    const hours = times(length, 1 + random(12), 0).map((hour) => BEFORE_A_SHORT_DAY + hour * HOUR);
    const all = { times: inCore(hours), values: inCore(values()) };
    const [cut, shift] = [random(length + 1), random(3) * HOUR - random(2)];
    const folded = [samples.sliceSamples(all, 0, cut), samples.sliceSamples(all, cut, length)].reduce(
      (sofar, piece) => windows.foldWindows(fold, sofar, piece, shift, on),
      windows.NO_WINDOWS,
    );
    const expected = distinct(hours.map((time) => on.startOf(time + shift))).map((start) => {
      const held = pairs(all).filter(([time]) => on.startOf(time + shift) === start);
      return [start, ...FOLDS[fold](held), (held.at(-1) as Pair)[0] + shift];
    });
    expect(rowsOf(folded)).toEqual(expected);
  });

  // Pooling is for split windows, and `LAST` splits none.
  if (fold === "last") return;
  check("poolInto", ({ values, length, random }) => {
    const pooled = { values: samples.filledColumn(length, NaN), extras: samples.filledColumn(length, NaN) };
    const targets = listOf(3, (target) => values(true).map((value): Pair => [3 * random(5) + target, value * 10]));
    for (const target of targets) {
      const extras = inCore(target.map(([time]) => (fold === "sum" ? 1 : time)));
      poolInto(pooled, fold, { values: inCore(target.map(([, value]) => value)), extras });
    }
    const expected = listOf(length, (row) => {
      const held = targets.map((target) => target[row] as Pair).filter(([, value]) => !Number.isNaN(value));
      return held.length > 0 ? FOLDS[fold](held.sort(([a], [b]) => a - b)) : [NaN, NaN];
    });
    expect(listOf(length, (row) => [pooled.values[row], pooled.extras[row]])).toEqual(expected);
  });
});

describe("windows", () => {
  check("thinWindows and withRoom", ({ times, values, length, random }) => {
    const [starts, wanted] = [times(), times(random(9), 30)];
    const all = { starts: inCore(starts), values: inCore(values()), extras: inCore(times()), lasts: inCore(times()) };
    const read = wanted.map((time) => starts.findLastIndex((start) => start <= time));
    const expected = rowsOf(all).filter((_, i) => i >= length - 2 || read.includes(i));
    expect(rowsOf(windows.thinWindows(all, inCore(wanted)))).toEqual(expected);
    const longer = rowsOf(windows.withRoom(all, 3));
    expect([longer.length, longer.slice(0, length)]).toEqual([length + 3, rowsOf(all)]);
  });

  check("gather", ({ series, times, random }) => {
    const { times: starts, values } = series(true);
    const repeated = times(random(9), 6).flatMap((time) => listOf(1 + random(40), () => time));
    for (const wanted of [inCore(times()), inCore(repeated), starts, starts.subarray(0, 2)]) {
      const own = [...wanted].map((time) => starts.indexOf(time));
      const latest = [...wanted].map((time) => starts.findLastIndex((start) => start <= time));
      const expected = { own, ownOrEarlier: latest, earlierIfNoOwn: latest.map((i, row) => (i === own[row] ? -1 : i)) };
      for (const [reading, indexes] of Object.entries(expected)) {
        const gathered = windows.gather(starts, values, wanted, reading as windows.Reading);
        expect([...gathered]).toEqual(indexes.map((index) => values[index] ?? NaN));
      }
    }
  });

  type Operation = (total: number, value: number) => number;
  const skippingGaps = (both: Operation) => (total: number, value: number) =>
    Number.isNaN(value) ? total : Number.isNaN(total) ? value : both(total, value);
  const COMBINATIONS = {
    add: skippingGaps((total, value) => total + value),
    min: skippingGaps(Math.min),
    max: skippingGaps(Math.max),
    fill: skippingGaps((total) => total),
    count: (total, value) => total + (Number.isNaN(value) ? 0 : 1),
    divide: (total, value) => total / value,
    subtract: (total, value) => total - value,
    mask: (total, value) => (value === 0 ? total : NaN),
    unmask: (total, value) => (value === 0 ? NaN : total),
  } satisfies Record<string, Operation>;

  for (const how of Object.keys(COMBINATIONS) as (keyof typeof COMBINATIONS)[]) {
    check(`combineInto by ${how} leaves the neighbouring cells alone`, ({ values, length }) => {
      const [totals, added] = [values(true), values(true)];
      const column = inCore([7, ...totals, 7]);
      windows.combineInto(column.subarray(1, length + 1), how, inCore(added));
      expect([...column]).toEqual([7, ...totals.map((total, i) => COMBINATIONS[how](total, at(added, i))), 7]);
    });
  }

  for (const how of ["add", "min", "max", "fill", "count"] as const) {
    check(`combineSparseInto by ${how} reaches every row that wants a sample's time`, ({ values, length }) => {
      const [totals, added] = [values(true), values(true)];
      const wanted = totals.map((_, row) => row >> 1);
      const times = Array.from({ length }, (_, i) => 5 * i - 5);
      const column = inCore(totals);
      combineSparseInto(column, how, inCore(wanted), { times: inCore(times), values: inCore(added) });
      const expected = totals.map((total, row) =>
        COMBINATIONS[how](total, added[times.indexOf(at(wanted, row))] ?? NaN),
      );
      expect([...column]).toEqual(expected);
    });
  }

  check("addSparse reaches every row that wants a sample's time", ({ values, length }) => {
    const added = values(true);
    const wanted = added.map((_, row) => row >> 1);
    const times = Array.from({ length }, (_, i) => 5 * i - 5);
    const sums = newSums(length);
    addSparse(sums, inCore(wanted), { times: inCore(times), values: inCore(added) });
    expect([...totalsOf(sums)]).toEqual(wanted.map((time) => (added[times.indexOf(time)] ?? NaN) + 0));
  });

  test("a sum of opposite infinities is not taken for a gap", () => {
    scratch(() => {
      const both = { times: inCore([0, 1]), values: inCore([Infinity, -Infinity]) };
      expect(windows.foldWindows("sum", windows.NO_WINDOWS, both, 0, grid("day", "UTC")).values[0]).toBe(Infinity);
      const sums = newSums(1);
      for (const fault of both.values) addRows(sums, inCore([fault]), "skipped");
      expect(totalsOf(sums)[0]).toBe(Infinity);
    });
  });
});
