import { expect, test } from "vitest";
import { calendarDdl } from "../../api/language/calendar-ddl.ts";
import { loadCatalog, saveCatalog } from "../../api/language/stored.ts";
import { MAX_SPAN_YEARS } from "../../api/limits.ts";
import { addColumn, addVariable, apply, columnOf, expectRefusal, FLEET } from "./ddl.ts";

const BILLING = "CREATE CYCLE 'bob''s month' EVERY 1 MONTH ANCHOR '2024-01-31T06:00' TIMEZONE_ID 'Europe/London';";
const NIGHT =
  "CREATE TIME FILTER 'night' DAYS (MON, SUN) HOURS '22:00' TO '06:30' MONTHS (1, 12) " +
  "EXCEPT DATES ('1969-12-25', '2025-12-25') TIMEZONE_ID 'Asia/Kathmandu';";
const CALENDAR = apply(BILLING + NIGHT, FLEET);

test("cycles and filters are read, printed and stored", () => {
  expect([...CALENDAR.cycles.values()]).toEqual([
    { name: "bob's month", count: 1, unit: "MONTH", anchor: Date.UTC(2024, 0, 31, 6), zone: "Europe/London" },
  ]);
  expect(CALENDAR.filters.get("night")).toEqual({
    name: "night",
    weekdays: [1, 7],
    hours: { from: 22 * 3_600_000, to: 6.5 * 3_600_000 },
    months: [1, 12],
    exceptDates: [Date.UTC(1969, 11, 25), Date.UTC(2025, 11, 25)],
    zone: "Asia/Kathmandu",
  });
  expect(calendarDdl(CALENDAR)).toEqual([BILLING, NIGHT]);
  expect(loadCatalog(saveCatalog(CALENDAR))).toEqual(CALENDAR);
});

test.each([
  ["create cycle 'c' every 8 hours", "CREATE CYCLE 'c' EVERY 8 HOUR;"],
  ["CREATE CYCLE 'c' EVERY 1 DAY ANCHOR '1960-05-01'", "CREATE CYCLE 'c' EVERY 1 DAY ANCHOR '1960-05-01T00:00';"],
  [`CREATE CYCLE 'c' EVERY ${MAX_SPAN_YEARS} YEAR`, `CREATE CYCLE 'c' EVERY ${MAX_SPAN_YEARS} YEAR;`],
  [
    "create time filter 'f' hours '18:00:30' to '24:00' days (sun, mon, sun)",
    "CREATE TIME FILTER 'f' DAYS (MON, SUN) HOURS '18:00:30' TO '24:00';",
  ],
])("%s", (sql, printed) => expect(calendarDdl(apply(sql))).toEqual([printed]));

test.each([
  ["CREATE CYCLE §'hour' EVERY 1 HOUR", "already exists"],
  ["CREATE CYCLE §'' EVERY 1 HOUR", "a name"],
  ["CREATE CYCLE 'c' EVERY §0 HOUR", "a whole number from 1"],
  ["CREATE CYCLE 'c' EVERY §1.5 HOUR", "a whole number from 1"],
  ["CREATE CYCLE 'c' EVERY 1 §FORTNIGHT", "no unit"],
  [`CREATE CYCLE 'c' EVERY §${MAX_SPAN_YEARS * 12 + 1} MONTH`, `more than ${MAX_SPAN_YEARS} years`],
  ["CREATE CYCLE 'c' EVERY 1 DAY ANCHOR §'2025-01-01T00:00Z'", "no offset"],
  ["CREATE CYCLE 'c' EVERY 1 DAY ANCHOR §'2025-02-30'", "not a local time"],
  ["CREATE CYCLE 'c' EVERY 1 DAY §ANCOR '2025-01-01'", "did you mean `ANCHOR`?"],
  ["CREATE TIME FILTER 'f' DAYS (MON, §TUES)", "did you mean `TUE`?"],
  ["CREATE TIME FILTER 'f' §DAYS ()", "empty"],
  ["CREATE TIME FILTER 'f' MONTHS (§13)", "from 1 to 12"],
  ["CREATE TIME FILTER 'f' HOURS §'24:00' TO '06:00'", "not a time of day"],
  ["CREATE TIME FILTER 'f' HOURS '06:00' TO §'06:00'", "remove HOURS"],
  ["CREATE TIME FILTER 'f' EXCEPT DATES (§'2025-12-25T10:00')", "a date such as"],
  [addColumn(`STRING DERIVED AS 'dtFormatter(x, "''at'' H", §"Mars/Olympus")' DEPENDS ON (x FROM kw)`), "Mars/Olympus"],
  [addColumn(`STRING DERIVED AS 'dtFormatter(x, "H", §"BST")' DEPENDS ON (x FROM kw)`), "`BST` is not an IANA"],
  ["CREATE CYCLE 'c' EVERY 1 DAY TIMEZONE_ID §'IST'", "`IST` is not an IANA"],
  ["CREATE TIME FILTER 'f' TIMEZONE_ID §'pst'", "`pst` is not an IANA"],
  ["CREATE TABLE t (v DOUBLE) WITH (TIMEZONE_ID = §'BST')", "`BST` is not an IANA"],
  ["ALTER TABLE meter SET (TIMEZONE_ID = §'SystemV/EST5')", "is not an IANA"],
  ["DROP CYCLE §'day'", "built in"],
  ["DROP TIME FILTER §'nite'", "no time filter `nite`"],
  [addVariable("x FROM kw TIME_FILTER §'nigth'"), "did you mean `night`?"],
  [`DROP TIME FILTER 'night'; ${addColumn(`BOOLEAN DERIVED AS §'inFilter("night")' DEPENDS ON (x FROM kw)`)}`, "night"],
])("%s", (marked, words) => expectRefusal(marked, words, { catalog: CALENDAR }));

test.each([
  ["CYCLE 'bob''s month'", "DOUBLE INTERVAL BASE_CYCLE 'bob''s month'"],
  ["CYCLE 'bob''s month'", "DOUBLE REGULAR DERIVED DEPENDS ON (x FROM kwh CYCLE 'bob''s month')"],
  ["CYCLE 'bob''s month'", `DOUBLE DERIVED AS 'runningSum(x, "bob''s month")' DEPENDS ON (x FROM kwh)`],
  ["TIME FILTER 'night'", "DOUBLE DERIVED DEPENDS ON (x FROM kwh TIME_FILTER 'night')"],
  ["TIME FILTER 'night'", `DOUBLE DERIVED AS 'if(inFilter("night"), x, 0)' DEPENDS ON (x FROM kwh)`],
])("%s is in use by %s, and is part of its fingerprint", (what, definition) => {
  const catalog = apply(addColumn(definition), CALENDAR);
  expectRefusal(`§DROP ${what}`, "`meter.out` uses it", { code: "IN_USE", catalog });
  expect(calendarDdl(apply(`DROP ${what}; ALTER TABLE meter DROP COLUMN out`, catalog))).toHaveLength(1);

  const another = `CREATE ${what} ${what.startsWith("CYCLE") ? "EVERY 2 MONTH" : "DAYS (SAT)"}`;
  const changed = apply(`DROP ${what}; ${another}; ALTER TABLE meter ALTER COLUMN out ${definition}`, catalog);
  const identity = ({ derivation, cycle }) => derivation?.fingerprint ?? cycle.count;
  expect(identity(columnOf(changed, "meter", "out"))).not.toBe(identity(columnOf(catalog, "meter", "out")));
});

test("a script may use a cycle before it creates it, and a cycle's zone meets the zone rule", () => {
  const catalog = apply(`
    CREATE TABLE a (v DOUBLE ROLLUP SUM) WITH (TIMEZONE_ID = 'Europe/London', AUTO_CREATE = false);
    CREATE TABLE b (total DOUBLE DERIVED DEPENDS ON (v FROM a[*].v CYCLE 'gas day' FAN SUM));
    CREATE CYCLE 'gas day' EVERY 1 DAY ANCHOR '2025-01-01T05:00' TIMEZONE_ID 'Europe/London'`);
  expect(columnOf(catalog, "b", "total").cycle).toBe(catalog.cycles.get("gas day"));
  expect([...loadCatalog(saveCatalog(catalog)).templates.values()].map((t) => t.autoCreate)).toEqual([false, true]);
});
