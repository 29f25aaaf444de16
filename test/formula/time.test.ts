import { DateTime } from "luxon";
import { describe, expect, test } from "vitest";
import { MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { listOf, seeded } from "../support/random.ts";
import { evaluate } from "./evaluating.ts";
import { FAULT } from "./slicing.ts";

const random = seeded(3);
const around = (date) => listOf(60, (i) => Date.parse(date) + (i - 30) * 45 * 60_000 - random(2));
const t = [
  ...["1969-12-31", "2011-12-30", "2018-11-04", "2024-04-07"].flatMap(around),
  ...listOf(40, () => Date.UTC(1850 + random(250), 0) + random(365 * 86_400_000)),
];
const PATTERNS = ["yyyy-MM-dd'T'HH:mm:ss.SSSZZ", "'week' kkkk-WW EEE, h a 'at' z", "q o MMMM d", "X x", "T ZZZZ"];

describe.each(["UTC", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Apia", "America/Sao_Paulo"])(
  "in %s",
  (zone) => {
    const local = (time) => DateTime.fromMillis(time, { zone, locale: "en-US" });
    const locals = t.map(local);

    test.each(["year", "month", "day", "hour", "minute", "weekday"])("%s equals Luxon's", async (field) => {
      expect(await evaluate(`${field}(t)`, { t }, true, { zone })).toEqual(locals.map((time) => time[field]));
    });

    test("days counts dates", async () => {
      const dayOf = (time) => Date.parse(time.toISODate()) / 86_400_000;
      const expected = locals.map((time) => dayOf(time) - dayOf(local(0)));
      expect(await evaluate("days(0, t)", { t }, true, { zone })).toEqual(expected);
    });

    test.each(PATTERNS)("dtFormatter spells %s as Luxon does", async (pattern) => {
      const expected = locals.map((time) => time.toFormat(pattern));
      expect(await evaluate(`dtFormatter(t, "${pattern}")`, { t }, true, { zone })).toEqual(expected);
    });

    test("inFilter follows the clocks", async () => {
      const times = t.toSorted((a, b) => a - b);
      const expected = times.map(local).map(({ weekday, hour }) => weekday <= 5 && hour >= 16 && hour < 19);
      expect(await evaluate('inFilter("peak")', {}, true, { zone, times })).toEqual(expected);
    });
  },
);

test("times lie in the years 1 to 9999", async () => {
  const edges = { t: [MIN_TIME - 1, MIN_TIME, -0.5, null, MAX_TIME, MAX_TIME + 1] };
  expect(await evaluate("year(t)", edges)).toEqual([FAULT, 1, 1969, null, 9999, FAULT]);
  expect(await evaluate('dtFormatter(t, "yyyy")', edges)).toEqual([FAULT, "0001", "1969", null, "9999", FAULT]);
});

test("the pattern and the zone may differ from row to row", async () => {
  const columns = { p: ["HH:mm", "HH:mm", "y", null, "y"], z: ["Asia/Kolkata", "UTC", "America/Lima", "UTC", "Mars"] };
  expect(await evaluate("dtFormatter(0, p, z)", columns)).toEqual(["05:30", "00:00", "1969", null, FAULT]);
});

test("a zone from the data must be IANA's", async () => {
  expect(await evaluate('dtFormatter(0, "HH", z)', { z: ["BST", "Asia/Dhaka"] })).toEqual([FAULT, "06"]);
});

test("the manual's tokens", async () => {
  const pattern = "yyyy yy q M MM MMM MMMM d dd o E EEE EEEE kkkk WW HH h a mm ss SSS ZZ ZZZZ z";
  const columns = { t: [Date.parse("2025-03-09T14:05:07.250-04:00")] };
  expect(await evaluate(`dtFormatter(t, "${pattern}", "America/New_York")`, columns)).toEqual([
    "2025 25 1 3 03 Mar March 9 09 68 7 Sun Sunday 2025 10 14 2 PM 05 07 250 -04:00 EDT America/New_York",
  ]);
});
