import { expect, test } from "vitest";
import { applyDdl } from "../../api/language/apply.ts";
import { EMPTY_CATALOG, loadCatalog, saveCatalog } from "../../api/language/stored.ts";
import { KEYWORDS } from "../../api/language/syntax/keywords.ts";
import { apply, columnOf, FLEET } from "./ddl.ts";

const derived = (table, clauses) =>
  columnOf(apply(`ALTER TABLE ${table} ADD COLUMN out DOUBLE ${clauses}`, FLEET), table, "out");

test.each([
  ["FROM kwh", "meter.kwh"],
  ["FROM region['o''hare'].limit", "fixed o'hare, region.limit"],
  ["VIA c.customer.r.region.limit", "forward c, forward r, region.limit"],
  ["VIA c.customer.meter(c).kwh", "forward c, reverse c, meter.kwh"],
  ["VIA (SELECT c, 'rate' FROM meter WHERE _component_uid = @_component_uid)", "forward c, customer.rate"],
  [
    "via (select r, 'limit' from customer where cuid in (select c from meter where _component_id = @_component_id))",
    "forward c, forward r, region.limit",
  ],
  [
    "VIA (SELECT cuid, 'kwh' FROM meter WHERE c = (SELECT c FROM meter WHERE cuid = @_component_uid))",
    "forward c, reverse c, meter.kwh",
  ],
  ["VIA (SELECT cuid, 'kwh' FROM meter WHERE c = 'A')", "fixed A, reverse c, meter.kwh"],
])("%s is one path", (source, expected) => {
  const [{ path, input }] = derived("meter", `DERIVED DEPENDS ON (x ${source})`).derivation.variables;
  const hops = path.map((hop) => `${hop.kind} ${hop.component ?? hop.link.name}`);
  expect([...hops, `${input.template.name}.${input.name}`].join(", ")).toBe(expected);
});

const DAILY = "INTERVAL BASE_CYCLE 'day'";

test.each([
  // The column's kind, the variable; then the column's cycle, the windows, the function and the flags that are set.
  ["", "FROM rate", "- - LAST"],
  ["", "VIA r.region.limit", "- - LAST fillForward"],
  ["", "VIA meter(c).kwh FAN SUM", "hour hour LAST amount"],
  ["", "VIA meter(c).kw FAN SUM REQUIRE_ALL", "hour hour LAST fillForward requireAll"],
  ["", "VIA meter(c).plain FUNCTION SUM FAN SUM", "hour hour LAST amount"],
  ["", "VIA meter(c).plain FUNCTION GAPCOUNT FAN SUM", "hour hour GAPCOUNT amount"],
  ["", "VIA meter(c).kwh CYCLE 'week' FAN SUM", "week week SUM splits amount"],
  ["", "VIA meter(c).state FAN NONNULLCARDINALITYCOUNT", "- - LAST fillForward"],
  ["REGULAR", "VIA meter(c).kw FAN MAX NO_FILL_FORWARD", "- hour LAST"],
  [DAILY, "VIA meter(c).kwh FILL_FORWARD FAN SUM", "day day SUM splits amount fillForward"],
  [DAILY, "VIA meter(c).kwh FUNCTION max FAN avg", "day day MAX splits fillForward"],
  [DAILY, "VIA meter(c).price", "day month LAST fillForward"],
  [DAILY, "VIA meter(c).plain FAN CARDINALITYCOUNT", "day day LAST fillForward"],
  [DAILY, "VIA meter(c).state FUNCTION NONGAPCOUNT FAN SUM", "day day NONGAPCOUNT splits amount"],
  [DAILY, "FROM rate FILL_FORWARD", "day day LAST fillForward"],
])("defaults of %s (x %s)", (kind, variable, expected) => {
  const column = derived("customer", `${kind} DERIVED DEPENDS ON (x ${variable})`);
  const [x] = column.derivation.variables;
  const flags = ["splits", "amount", "fillForward", "requireAll"].filter((flag) => x[flag]);
  expect([column.cycle?.name ?? "-", x.cycle?.name ?? "-", x.function, ...flags].join(" ")).toBe(expected);
  expect(column.kind).toBe(column.cycle ? "INTERVAL" : "REGULAR");
});

test.each([...KEYWORDS.keys(), "min", "day", "values", "größe", "電力", "__proto__"])(
  "`%s` can be any name",
  (word) => {
    const catalog = apply(`
    CREATE TABLE ${word} (${word} STRING REFERENCES ${word}, n DOUBLE,
      a STRING DERIVED AS '${word}' DEPENDS ON (${word} FROM ${word}),
      b STRING DERIVED DEPENDS ON (${word} VIA ${word}.${word}.${word}(${word}).${word} FAN NONE),
      c STRING DERIVED DEPENDS ON (${word} VIA (SELECT ${word}, '${word}' FROM ${word} WHERE ${word} IN @_component_id)))`);
    const paths = ["a", "b", "c"].map((name) => columnOf(catalog, word, name).derivation.variables[0].path.length);
    expect(paths).toEqual([0, 2, 2]);
  },
);

test("ranks and cycles flow through columns written in any order, and a column may read itself elsewhere", () => {
  const catalog = apply(`CREATE TABLE site (
    top DOUBLE DERIVED AS 't + o' DEPENDS ON (t FROM total, o FROM own),
    total DOUBLE ALLOW_NULLS ANY_ARRIVE DEPENDS ON (b VIA site(up).total FAN SUM FILL_FORWARD, o FROM own) DERIVED AS 'b + o',
    own DOUBLE INTERVAL BASE_CYCLE 'hour' SNAP, up STRING REFERENCES site)`);
  const [top, total] = catalog.templates.get("site").columns.values();
  expect([top.derivation.rank, top.cycle.name, top.derivation.arrival]).toEqual([2, "hour", "ALL_ARRIVE"]);
  expect(total.derivation).toMatchObject({ rank: 1, allowNulls: true, arrival: "ANY_ARRIVE" });
  expect(total.derivation.variables[0].input).toBe(total);
});

test("ids survive ALTER, are never reused, and the old catalog stays as it was", () => {
  const before = saveCatalog(FLEET);
  const { catalog, statements } = applyDdl(
    FLEET,
    `ALTER TABLE meter ALTER COLUMN volts DOUBLE; -- wider
     ALTER TABLE meter DROP COLUMN state;; ALTER TABLE meter ADD COLUMN state BOOLEAN;`,
  );
  expect(statements).toBe(3);
  expect(columnOf(catalog, "meter", "volts")).toMatchObject({
    id: columnOf(FLEET, "meter", "volts").id,
    type: "DOUBLE",
  });
  expect(catalog.columns.get(FLEET.nextId)).toBe(columnOf(catalog, "meter", "state"));
  expect(catalog.columns.has(columnOf(FLEET, "meter", "state").id)).toBe(false);
  expect(saveCatalog(FLEET)).toBe(before);
});

test("what reads each other can be dropped together, in any order", () => {
  expect(apply("DROP TABLE region; DROP TABLE customer; DROP TABLE meter", FLEET).templates.size).toBe(0);
});

test("a catalog survives saving, and its DDL applies back", () => {
  const catalog = apply(
    `ALTER TABLE region SET (timezone_id = 'Asia/Kolkata');
     ALTER TABLE region ADD COLUMN s STRING -- a label
       DERIVED AS 'if(x > 1, "it''s high; --", "")' DEPENDS ON (x FROM limit) -- the end
     ; CREATE TABLE empty ()`,
    FLEET,
  );
  expect(loadCatalog(saveCatalog(catalog))).toEqual(catalog);
  const ddlOf = ({ templates }) => [...templates.values()].map((template) => template.ddl).join("\n");
  const again = apply(ddlOf(catalog));
  expect(ddlOf(again)).toBe(ddlOf(catalog));
  expect(again.templates.get("region").zone).toBe("Asia/Kolkata");
  expect(columnOf(again, "region", "s").derivation.formula.text).toBe(`if(x > 1, "it's high; --", "")`);
  expect(loadCatalog(saveCatalog(EMPTY_CATALOG))).toEqual(EMPTY_CATALOG);
});

test("the first stored format opens", () => {
  const catalog = loadCatalog(
    '{"version":1,"nextId":9,"templates":[{"id":2,"ddl":"CREATE TABLE t (a DOUBLE, b LONG);","columnIds":[7,4]}]}',
  );
  expect([catalog.nextId, catalog.templates.get("t").id, catalog.columns.get(4).name]).toEqual([9, 2, "b"]);
});

const TOTAL = `total DOUBLE ${DAILY} DERIVED AS 'k*2' DEPENDS ON (k VIA meter(c).kwh FAN SUM)`;
const alterTotal = (from, to) => `ALTER TABLE customer ALTER COLUMN ${TOTAL.replace(from, to)}`;
const alterInput = (definition) => `ALTER TABLE meter ALTER COLUMN kwh ${definition}`;

test.each([
  [false, alterTotal("'k*2'", "' k * 2\n' UNIT 'kWh'")],
  [false, alterTotal("FAN SUM", "function sum fan sum NO_FILL_FORWARD")],
  [false, alterTotal("meter(c).kwh", "(SELECT cuid, 'kwh' FROM meter WHERE c = @_component_id)")],
  [false, alterInput("DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM SNAP UNIT 'MWh'")],
  [false, "ALTER TABLE region SET (TIMEZONE_ID = 'Asia/Tokyo')"],
  [true, alterTotal("k*2", "k*3")],
  [true, alterTotal("DOUBLE", "FLOAT")],
  [true, alterTotal("day", "week")],
  [true, alterTotal("DERIVED", "ALLOW_NULLS DERIVED")],
  [true, alterTotal("FAN SUM", "FAN SUM REQUIRE_ALL")],
  [true, alterInput("FLOAT INTERVAL BASE_CYCLE 'hour' ROLLUP SUM")],
  [true, alterInput("DOUBLE INTERVAL BASE_CYCLE 'minute' ROLLUP SUM")],
  [true, alterInput("DOUBLE ROLLUP SUM")],
  [true, alterInput("DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP MAX")],
  [true, "ALTER TABLE meter SET (TIMEZONE_ID = 'Asia/Tokyo')"],
  [true, "ALTER TABLE customer SET (TIMEZONE_ID = 'Asia/Tokyo')"],
])("the fingerprint changes (%s) with %s", (changes, sql) => {
  const before = apply(
    `ALTER TABLE customer SET (TIMEZONE_ID = 'UTC'); ALTER TABLE customer ADD COLUMN ${TOTAL}`,
    FLEET,
  );
  const fingerprint = (catalog) => columnOf(catalog, "customer", "total").derivation.fingerprint;
  expect(fingerprint(apply(sql, before)) !== fingerprint(before)).toBe(changes);
});
