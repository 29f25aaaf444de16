import { expect, test } from "vitest";
import { BUILT_IN_CYCLES, type Cycle, DAY_MS } from "../../api/time/cycles.ts";
import { ceilTo, gridOf, INSTANTS, longestLengthMs, widen } from "../../api/time/grid.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { seeded } from "../support/random.ts";

const cycle = (name: string, changes: Partial<Cycle> = {}) => ({ ...(BUILT_IN_CYCLES.get(name) as Cycle), ...changes });

test.each([
  ["day", "Europe/London", "2025-03-30T12:00Z", "2025-03-30T00:00Z", "2025-03-31T00:00+01:00"],
  ["day", "Europe/London", "2025-10-26T12:00Z", "2025-10-26T00:00+01:00", "2025-10-27T00:00Z"],
  // Midnight was skipped in São Paulo and repeated in Havana, and Samoa skipped a whole day.
  ["day", "America/Sao_Paulo", "2018-11-04T12:00Z", "2018-11-04T01:00-02:00", "2018-11-05T00:00-02:00"],
  ["day", "America/Havana", "2024-11-03T12:00Z", "2024-11-03T00:00-04:00", "2024-11-04T00:00-05:00"],
  ["day", "Pacific/Apia", "2011-12-29T12:00-10:00", "2011-12-29T00:00-10:00", "2011-12-31T00:00+14:00"],
  ["hour", "Asia/Kathmandu", "2025-01-01T00:00Z", "2025-01-01T05:00+05:45", "2025-01-01T06:00+05:45"],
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
