import { expect, test } from "vitest";
import { loadCatalog, saveCatalog } from "../../api/language/stored.ts";
import { MAX_OFFSET, MAX_SPAN_YEARS } from "../../api/limits.ts";
import { addColumn, addVariable, apply, columnOf, expectRefusal, FLEET, NOW } from "./ddl.ts";

const HOUR = 3_600_000;
const BASE = apply(
  `CREATE TIME FILTER 'peak' HOURS '16:00' TO '19:00';
  ALTER TABLE meter ADD COLUMN power DOUBLE ROLLUP INTEGRAL PER 'minute';
  ALTER TABLE meter ADD COLUMN mode INTEGER VALUES (0 = 'off', 1 = 'on');
  ALTER TABLE meter ADD COLUMN ok BOOLEAN`,
  FLEET,
);
const out = (sql, catalog = BASE) => columnOf(apply(sql, catalog), "meter", "out");

test.each([
  ["double[]", { type: "DOUBLE[]" }],
  ["JSON POINT", { type: "JSON", kind: "POINT", cycle: null }],
  ["DOUBLE ROLLUP MAX MIN -1.5 MAX 1e3", { rollup: "MAX", min: -1.5, max: 1000 }],
  ["LONG COUNTER", { counter: { wraps: null } }],
  ["DOUBLE COUNTER RESTARTS", { counter: { restarts: true } }],
  [
    "DOUBLE ROLLUP INTEGRAL PER 'day' COUNTER MAX_RATE 50 PER 'hour'",
    { counter: { maxRate: { amount: 50, perMs: 3_600_000 } }, rollupPerMs: 86_400_000 },
  ],
  ["LONG COUNTER WRAPS 65536 ROLLUP DELTA", { counter: { wraps: 65536 }, rollup: "DELTA" }],
  ["STRING VALUES ('it''s')", { values: [{ value: "it's", name: null }] }],
  [
    "INTEGER VALUES (-1 = 'low', 2)",
    {
      values: [
        { value: -1, name: "low" },
        { value: 2, name: null },
      ],
    },
  ],
  ["DOUBLE POINT DERIVED DEPENDS ON (x FROM kw)", { kind: "POINT", cycle: null }],
  ["DOUBLE[] DERIVED DEPENDS ON (x FROM spectrum)", { kind: "REGULAR" }],
  ["DATETIME DERIVED DEPENDS ON (x FROM volts CYCLE 'day' FUNCTION MAX_TIME)", { cycle: { name: "day" } }],
  ["DOUBLE DERIVED DEPENDS ON (x FROM kw) UNTIL NOW", { derivation: { arrival: "UNTIL_NOW", effective: null } }],
  [
    "DOUBLE DERIVED AS 'b + k * g' DEPENDS ON (b FROM out OFFSET -1, g FROM gain, k FROM kw)",
    { cycle: { name: "hour" }, derivation: { rank: 1, variables: [{ lag: 1, cycle: { name: "hour" } }, {}, {}] } },
  ],
  [
    "LONG INTERVAL BASE_CYCLE 'day' DERIVED AS 'n + 1' DEPENDS ON (n FROM out OFFSET -1 DEFAULT 0) EFFECTIVE '1970-01-02' UNTIL NOW",
    { derivation: { effective: 24 * HOUR } },
  ],
])("a column: %s", (definition, expected) => expect(out(addColumn(definition))).toMatchObject(expected));

test.each([
  ["FROM volts CYCLE 'day' FUNCTION TWA", { function: "TWA", splits: true, amount: false, perMs: null }],
  ["FROM power CYCLE 'day'", { function: "INTEGRAL", perMs: 60_000, amount: true }],
  ["FROM power CYCLE 'day' FUNCTION MAX", { function: "MAX", perMs: null }],
  ["FROM power", { function: "LAST", perMs: null }],
  ["FROM kw FUNCTION TWA", { function: "LAST" }],
  ["FROM kw FUNCTION INTEGRAL PER 'hour'", { function: "INTEGRAL", perMs: HOUR, splits: false }],
  ["FROM kw FUNCTION DELTA", { function: "DELTA" }],
  ["FROM kw FUNCTION MIN_TIME", { function: "MIN_TIME" }],
  ["FROM price CYCLE 'day' FUNCTION TWA", { function: "TWA", splits: false }],
  ["VIA c.customer.rate CYCLE 'day' FUNCTION TWA", { fillForward: true }],
  ["VIA c.customer.rate CYCLE 'day' FUNCTION DELTA", { fillForward: false }],
  ["VIA c.customer.rate TIME_FILTER 'peak'", { fillForward: false, filter: { name: "peak" } }],
  ["VIA c.customer.rate MAX_AGE 'P1DT2H' DEFAULT -2.5", { maxAgeMs: 26 * HOUR, default: -2.5 }],
  ["VIA c.customer.meter(c).gain FAN SUM", { cycle: null, function: "LAST", fillForward: false }],
  [`FROM kw OFFSET -${MAX_OFFSET}`, { lag: MAX_OFFSET }],
  [`FROM kw CYCLE 'year' OFFSET -${MAX_SPAN_YEARS}`, { lag: MAX_SPAN_YEARS }],
  ["FROM mode DEFAULT 'on'", { default: 1 }],
  ["FROM ok DEFAULT TRUE", { default: 1 }],
  ["FROM state DEFAULT 'idle'", { default: "idle" }],
  ["FROM spectrum DEFAULT '[1, 2]'", { default: "[1,2]" }],
  ["FROM kw FUNCTION MAX_TIME DEFAULT '1970-01-01T01:00Z'", { default: HOUR }],
  ["FROM meter[*].kw FAN AVG", { path: [{ kind: "all", folder: null }], fillForward: false }],
  ["FROM meter[folder '/a/b/'].kwh FAN SUM", { path: [{ kind: "all", folder: "/a/b" }] }],
  ["FROM meter[FOLDER '/'].kwh", { path: [{ kind: "all", folder: "/" }] }],
])("a variable: %s", (source, expected) => {
  const { derivation } = out(addColumn(`BOOLEAN DERIVED AS 'isNull(x)' DEPENDS ON (x ${source})`));
  expect(derivation.variables[0]).toMatchObject(expected);
});

test.each([
  [addColumn("§STRING[]"), "no type"],
  [addColumn("STRING §MIN 1"), "needs numbers"],
  [addColumn("BOOLEAN §COUNTER"), "needs numbers"],
  [addColumn("DOUBLE MIN 2 §MAX 1"), "swap"],
  [addColumn("DOUBLE MAX §1e999"), "finite"],
  [addColumn("DOUBLE COUNTER WRAPS 9 §RESTARTS"), "cannot go with WRAPS"],
  [addColumn("DOUBLE COUNTER MAX_RATE §0 PER 'hour'"), "above zero"],
  [addColumn("DOUBLE COUNTER MAX_RATE 5 PER §'month'"), "no fixed length"],
  [addColumn("DOUBLE §WRAPS 10"), "needs COUNTER"],
  [addColumn("DOUBLE COUNTER WRAPS §0"), "above zero"],
  [addColumn("STRING §VALUES ()"), "empty"],
  [addColumn("STRING VALUES (§on)"), "single quotes"],
  [addColumn("INTEGER VALUES (0 = 'a', 1 = §'a')"), "twice"],
  [addColumn("DOUBLE VALUES (0 = §'off')"), "only an INTEGER's"],
  [addColumn("DOUBLE ROLLUP §INTEGRAL"), "PER 'hour'"],
  [addColumn("DOUBLE ROLLUP SUM PER §'hour'"), "goes with INTEGRAL"],
  [addColumn("DOUBLE ROLLUP INTEGRAL PER §'month'"), "no fixed length"],
  [addColumn("DOUBLE §UNTIL NOW"), "needs DERIVED"],
  [addColumn("DOUBLE DERIVED DEPENDS ON (x FROM kw) EFFECTIVE §'soon'"), "not a time"],
  [addColumn("DOUBLE INTERVAL BASE_CYCLE 'day' §DERIVED"), "AS 'formula'"],
  [addColumn("FLOAT[] DERIVED DEPENDS ON (§x FROM state)"), "no formula computes an array"],
  [addColumn("FLOAT[] DERIVED AS §'x + x' DEPENDS ON (x FROM spectrum)"), "no formula computes an array"],
  [addColumn("DOUBLE INTERVAL BASE_CYCLE 'day' §DERIVED DEPENDS ON (x FROM out OFFSET -1)"), "nothing makes its rows"],
  [addColumn("DOUBLE DERIVED AS 'v' DEPENDS ON (v FROM volts, x FROM out OFFSET -1 §TIME_FILTER 'peak')"), "inFilter"],
  [addColumn("DOUBLE DERIVED AS 'a' DEPENDS ON (a FROM out OFFSET -1, §b FROM out)"), "meter.out -> meter.out"],
  [addVariable("§x FROM meter[*].out FAN MAX"), "meter.out -> meter.out"],
  [addVariable("x FROM meter[FOLDER §'north'].kw"), "not a folder"],
  [addVariable("x FROM kw OFFSET §1"), "to -1"],
  [addVariable(`x FROM kw OFFSET §-${MAX_OFFSET + 1}`), `from -${MAX_OFFSET}`],
  [addVariable(`x FROM kw CYCLE 'year' OFFSET §-${MAX_SPAN_YEARS + 1}`), `more than ${MAX_SPAN_YEARS} years`],
  [addVariable("x FROM kw MAX_AGE §'P1M'"), "no fixed length"],
  [addVariable("x FROM kw MAX_AGE §'P40000D'"), `more than ${MAX_SPAN_YEARS} years`],
  [addVariable("x FROM kw DEFAULT §'none'"), "a finite number"],
  [addVariable("x FROM ok DEFAULT §0"), "true or false"],
  [addVariable("x FROM spectrum DEFAULT §'[1,'"), "an array of numbers"],
  ...["CYCLE 'day'", "FUNCTION LAST", "FILL_FORWARD", "MAX_AGE 'PT1H'", "OFFSET -1", "TIME_FILTER 'peak'"].map(
    (option) => [addVariable(`x FROM gain §${option}`), "is a POINT"],
  ),
  ["ALTER TABLE meter SET (AUTO_CREATE = §'no')", "true or false"],
])("%s", (marked, words) => expectRefusal(marked, words, { catalog: BASE }));

test("a kicker starts when it is first saved, through ALTER and reloading", () => {
  const kicker = (formula) => `out LONG INTERVAL BASE_CYCLE 'day' DERIVED AS '${formula}' -- ticks\n`;
  const saved = apply(`ALTER TABLE meter ADD COLUMN ${kicker(1)}`, BASE);
  const altered = apply(`ALTER TABLE meter ALTER COLUMN ${kicker(2)}`, saved, NOW + 99 * HOUR);
  const { derivation, template } = columnOf(loadCatalog(saveCatalog(altered)), "meter", "out");
  expect(derivation).toMatchObject({ variables: [], arrival: "UNTIL_NOW", effective: NOW, rank: 1 });
  expect(template.ddl).toContain("AS '2' EFFECTIVE '2025-06-01T10:30:00Z'");
});

test("EFFECTIVE with no offset is in the table's zone", () => {
  const tokyo = apply("ALTER TABLE meter SET (TIMEZONE_ID = 'Asia/Tokyo')", BASE);
  const start = (time) => out(addColumn(`DOUBLE DERIVED DEPENDS ON (x FROM kw) EFFECTIVE '${time}'`), tokyo);
  expect(start("1970-01-01").derivation.effective).toBe(-9 * HOUR);
  expect(start("1970-01-01T00:00-01:00").derivation.effective).toBe(HOUR);
});

test("every option that affects rows is in the fingerprint", () => {
  const daily = (options, clauses = "") => `${addVariable(`x FROM volts CYCLE 'day' FUNCTION ${options}`)} ${clauses}`;
  const scripts = [
    ...["DELTA", "DELTA MAX_AGE 'PT1H'", "DELTA OFFSET -1", "DELTA TIME_FILTER 'peak'", "DELTA DEFAULT 0"].map((each) =>
      daily(each),
    ),
    ...["INTEGRAL PER 'hour'", "INTEGRAL PER 'day'"].map((each) => daily(each)),
    ...["MIN 0", "MAX 0", "VALUES (0)", "POINT", "REGULAR", "UNTIL NOW", "EFFECTIVE '2025-01-01'"].map((each) =>
      daily("DELTA", each),
    ),
    ...["COUNTER", "COUNTER WRAPS 9"].map(
      (each) => `${daily("DELTA")}; ALTER TABLE meter ALTER COLUMN volts FLOAT ${each}`,
    ),
    ...["*", "FOLDER '/a'", "FOLDER '/b'"].map((each) => addVariable(`x FROM meter[${each}].kw`)),
  ];
  expect(new Set(scripts.map((sql) => out(sql).derivation.fingerprint)).size).toBe(scripts.length);
});
