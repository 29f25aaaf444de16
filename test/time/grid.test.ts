import { expect, test } from "vitest";
import { BUILT_IN_CYCLES, type Cycle, DAY_MS, inAnchorYear } from "../../api/time/cycles.ts";
import { ceilTo, gridOf, INSTANTS, longestLengthMs, widen } from "../../api/time/grid.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { seeded } from "../support/random.ts";
import { HOUR, MINUTE, ODD_DAYS, wallClockOf } from "./wall-clock.ts";

const cycle = (name: string, changes: Partial<Cycle> = {}) => ({ ...(BUILT_IN_CYCLES.get(name) as Cycle), ...changes });

test.each([
  ["day", "Europe/London", "2025-03-30T12:00Z", "2025-03-30T00:00Z", "2025-03-31T00:00+01:00"],
  ["day", "Europe/London", "2025-10-26T12:00Z", "2025-10-26T00:00+01:00", "2025-10-27T00:00Z"],
  // Midnight was skipped in São Paulo and repeated in Havana, and Samoa skipped a whole day.
  ["day", "America/Sao_Paulo", "2018-11-04T12:00Z", "2018-11-04T01:00-02:00", "2018-11-05T00:00-02:00"],
  ["day", "America/Havana", "2024-11-03T12:00Z", "2024-11-03T00:00-04:00", "2024-11-04T00:00-05:00"],
  ["day", "Pacific/Apia", "2011-12-29T12:00-10:00", "2011-12-29T00:00-10:00", "2011-12-31T00:00+14:00"],
  ["hour", "Asia/Kathmandu", "2025-01-01T00:00Z", "2025-01-01T05:00+05:45", "2025-01-01T06:00+05:45"],
  // Both were at a whole number of hours from UTC on 1 January 2001.
  ["hour", "Asia/Colombo", "2025-06-01T00:00Z", "2025-06-01T05:00+05:30", "2025-06-01T06:00+05:30"],
  ["hour", "Australia/Lord_Howe", "2025-06-01T00:00Z", "2025-06-01T10:00+10:30", "2025-06-01T11:00+10:30"],
  ["week", "UTC", "1969-12-31T12:00Z", "1969-12-29T00:00Z", "1970-01-05T00:00Z"],
  ["month", "UTC", "2024-02-29T23:59:59.999Z", "2024-02-01T00:00Z", "2024-03-01T00:00Z"],
  ["quarter", "America/New_York", "2025-04-01T03:00Z", "2025-01-01T00:00-05:00", "2025-04-01T00:00-04:00"],
  ["year", "UTC", "0001-06-01T00:00Z", "0001-01-01T00:00Z", "0002-01-01T00:00Z"],
])("the %s in %s that holds %s", (name, zone, time, start, end) => {
  const grid = gridOf(cycle(name), zone);
  expect([grid.startOf(Date.parse(time)), grid.endOf(Date.parse(time))]).toEqual([start, end].map(Date.parse));
});

test("months from the 31st clamp to a short month's end, and return", () => {
  const grid = gridOf(cycle("month", { anchor: Date.UTC(2001, 0, 31) }), "UTC");
  const days = ["2024-01-31", "2024-02-29", "2024-03-31", "2024-04-30"];
  expect(grid.boundaries(Date.UTC(2024, 1, 1), Date.UTC(2024, 3, 1))).toEqual(days.map(Date.parse));
});

test.each([
  ["Australia/Sydney", 8, "2025-06-01T00:00+10:00", "2025-06-01T00:00+11:00"],
  ["Europe/Istanbul", 8, "2025-06-01T00:00+03:00", "2025-06-01T00:00+02:00"],
  ["Europe/Dublin", 8, "2025-06-01T00:00Z", "2025-06-01T00:00Z"],
  ["Asia/Colombo", 1, "2025-06-01T00:00+05:30", "2025-06-01T00:00+06:00"],
  // This is not shorter than a day.
  ["Asia/Colombo", 24, "2025-06-01T00:00+06:00", "2025-06-01T00:00+06:00"],
])("in %s, %i hours from the default anchor start at %s, or by the offset of 2001 at %s", (zone, count, ...starts) => {
  for (const [i, year] of ([2025, 2001] as const).entries()) {
    const start = Date.parse(starts[i]);
    expect(gridOf(inAnchorYear(cycle("hour", { count }), year), zone).startOf(start + MINUTE)).toBe(start);
  }
});

test("a skipped day gives no empty interval", () => {
  const boundaries = gridOf(cycle("day"), "Pacific/Apia").boundaries(Date.UTC(2011, 11, 29), Date.UTC(2012, 0, 1));
  expect(boundaries).toEqual([28, 29, 30, 31, 32].map((day) => Date.UTC(2011, 11, day, 10)));
});

test.each([...BUILT_IN_CYCLES.keys()])("intervals of '%s' cover all time without overlap", (name) => {
  const random = seeded(1);
  for (const zone of ["UTC", "Europe/London", "Australia/Lord_Howe"]) {
    const grid = gridOf(cycle(name), zone);
    for (let run = 0; run < 40; run++) {
      const time = (random(80_000) - 50_000) * DAY_MS + random(DAY_MS);
      const [from, to] = [grid.startOf(time), grid.endOf(time)];
      expect(from <= time && time < to && to - from <= longestLengthMs(cycle(name))).toBe(true);
      expect([grid.endOf(from - 1), grid.startOf(to), ceilTo(grid, from), ceilTo(grid, from + 1)]).toEqual([
        from,
        to,
        from,
        to,
      ]);
      expect(widen(grid, { from: time, to })).toEqual({ from, to });
      expect(grid.boundaries(from, to - 1)).toEqual([from, to]);
    }
    expect(widen(grid, ALL_TIME)).toEqual(ALL_TIME);
  }
});

test("equal grids are one object, and a cycle's own zone wins", () => {
  expect(gridOf(cycle("hour"), "Europe/London")).toBe(gridOf(cycle("hour"), "UTC"));
  expect(gridOf(cycle("day"), "Europe/London")).not.toBe(gridOf(cycle("day"), "UTC"));
  expect(gridOf(cycle("day", { zone: "Asia/Tokyo" }), "UTC")).toBe(gridOf(cycle("day"), "Asia/Tokyo"));
  expect([INSTANTS.startOf(-5), INSTANTS.endOf(-5)]).toEqual([-5, -4]);
});

test.each(ODD_DAYS)("anchored days in %s around %s start when a scan of the minutes says", (zone, date) => {
  const day = Date.parse(date);
  const minutes = Array.from({ length: 6 * 1440 }, (_, i) => day - 3 * DAY_MS + i * MINUTE);
  const walls = minutes.map(wallClockOf(zone));
  function instant(wall: number) {
    if (walls.includes(wall)) return minutes[walls.indexOf(wall)];
    const beforeSkip = walls.findIndex((each) => each > wall) - 1;
    return minutes[beforeSkip] + wall - walls[beforeSkip];
  }
  for (const timeOfDay of [0, 0.5, 1.5, 2.25, 3, 23.5].map((hours) => hours * HOUR)) {
    const grid = gridOf(cycle("day", { anchor: Date.UTC(2001, 0, 1) + timeOfDay }), zone);
    const starts = [...new Set([-2, -1, 0, 1].map((days) => instant(day + days * DAY_MS + timeOfDay)))];
    expect(grid.boundaries(starts[0], starts.at(-1) - 1)).toEqual(starts);
    for (const start of starts) expect([grid.startOf(start), grid.endOf(start - 1)]).toEqual([start, start]);
  }
});

test.each([
  // Shifts have a fixed length, so in summer they start an hour later on the clock.
  [8, "HOUR", "2025-01-01T06:00", "Europe/London", ["2025-03-29T22:00Z", "2025-03-30T07:00+01:00"]],
  [45, "MINUTE", "1970-01-01T00:10", "UTC", ["1969-12-31T22:40Z", "1969-12-31T23:25Z", "1970-01-01T00:10Z"]],
  [2, "WEEK", "2025-01-03T17:00", "Pacific/Chatham", ["2025-03-28T17:00+13:45", "2025-04-11T17:00+12:45"]],
  [1, "MONTH", "2025-01-30T01:30", "Europe/London", ["2025-02-28T01:30Z", "2025-03-30T02:30+01:00"]],
  [1, "MONTH", "2024-01-31T00:00", "America/New_York", ["1960-02-29T00:00-05:00", "1960-03-31T00:00-05:00"]],
  [1, "YEAR", "2024-02-29T00:00", "UTC", ["2023-02-28T00:00Z", "2024-02-29T00:00Z", "2025-02-28T00:00Z"]],
] as const)("every %i %s from %s in %s", (count, unit, anchor, zone, boundaries) => {
  const grid = gridOf({ name: "c", count, unit, anchor: Date.parse(`${anchor}Z`), zone }, "Asia/Tokyo");
  const times = boundaries.map(Date.parse);
  expect(grid.boundaries(times[0], times.at(-1) - 1)).toEqual(times);
});
