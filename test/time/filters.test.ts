import { expect, test } from "vitest";
import { DAY_MS } from "../../api/time/cycles.ts";
import { passingRanges, type TimeFilter } from "../../api/time/filters.ts";
import { HOUR, MINUTE, ODD_DAYS, wallClockOf } from "./wall-clock.ts";

const KEEP_ALL: TimeFilter = { name: "f", weekdays: null, hours: null, months: null, exceptDates: [], zone: null };

const hours = (from: number, to: number) => ({ from: from * HOUR, to: to * HOUR });

function passes({ weekdays, hours, months, exceptDates }: TimeFilter, wall: number) {
  const date = new Date(wall);
  const time = date.getUTCHours() * HOUR + date.getUTCMinutes() * MINUTE;
  if (weekdays && !weekdays.includes(((date.getUTCDay() + 6) % 7) + 1)) return false;
  if (months && !months.includes(date.getUTCMonth() + 1)) return false;
  if (exceptDates.includes(wall - time)) return false;
  if (!hours) return true;
  return hours.from < hours.to ? time >= hours.from && time < hours.to : time >= hours.from || time < hours.to;
}

test.each(ODD_DAYS)("filters in %s around %s agree with a check of each minute", (zone, date) => {
  const day = Date.parse(date);
  const range = { from: day - 2 * DAY_MS + 7 * MINUTE, to: day + 2 * DAY_MS + 11 * MINUTE };
  const minutes = Array.from({ length: (range.to - range.from) / MINUTE }, (_, i) => range.from + i * MINUTE);
  const walls = minutes.map(wallClockOf(zone));
  for (const clauses of [
    {},
    { hours: hours(0, 0.5) },
    { hours: hours(1.5, 2.75) },
    { hours: hours(23.5, 24) },
    { hours: hours(22, 6), weekdays: [6, 7] },
    { hours: hours(2.25, 0) },
    { weekdays: [1, 3, 5, 7] },
    { months: [1, 3, 4, 11] },
    { exceptDates: [day] },
    { exceptDates: [day - DAY_MS], hours: hours(23, 1) },
  ]) {
    const filter = { ...KEEP_ALL, ...clauses };
    const expected = [];
    for (const [i, from] of minutes.entries()) {
      if (!passes(filter, walls[i])) continue;
      if (expected.at(-1)?.to === from) expected.at(-1).to += MINUTE;
      else expected.push({ from, to: from + MINUTE });
    }
    expect(passingRanges(filter, zone, range), JSON.stringify(clauses)).toEqual(expected);
  }
});

test("a filter's own zone wins, and one filter serves many zones", () => {
  const day = { from: 0, to: DAY_MS };
  const noon = { ...KEEP_ALL, hours: hours(12, 13) };
  expect(passingRanges(noon, "UTC", day)).toEqual([hours(12, 13)]);
  expect(passingRanges(noon, "Asia/Tokyo", day)).toEqual([hours(3, 4)]);
  expect(passingRanges({ ...noon, zone: "Asia/Tokyo" }, "UTC", day)).toEqual([hours(3, 4)]);
  expect(passingRanges(noon, "UTC", hours(12.5, 12.5))).toEqual([]);
});
