import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../api/errors.ts";
import { MAX_NESTING, MAX_VARIABLES } from "../../api/limits.ts";
import { addColumn, addVariable, apply, columnOf, expectRefusal, FLEET } from "./ddl.ts";

test.each([
  ["§CRAETE TABLE t ()", "did you mean `CREATE`?"],
  ["CREATE TABLE t (a DOUBLE§", "expected `)`, but the statement ends"],
  ["CREATE TABLE t () §DROP TABLE t", "expected `;`"],
  ["CREATE TABLE t (a DOUBLE §b DOUBLE)", "a comma before the next column"],
  ["CREATE TABLE t (a DOUBLE, §a LONG)", "already has a stream `a`"],
  ["CREATE TABLE §meter ()", "already exists"],
  ["DROP TABLE §metre", "did you mean `meter`?"],
  ["ALTER TABLE meter DROP COLUMN §KWH", "did you mean `kwh`?"],
  ["ALTER TABLE meter SET (TIMEZONE_ID = §'Europe/Londn')", "did you mean `Europe/London`?"],
  ["ALTER TABLE meter SET (§TIMEZONE = 'UTC')", "TIMEZONE_ID"],
  [addColumn("§DUBLE"), "did you mean `DOUBLE`?"],
  [addColumn("DOUBLE §ROLUP SUM"), "did you mean `ROLLUP`?"],
  [addColumn("DOUBLE UNIT 'a' §UNIT 'b'"), "given twice"],
  [addColumn("DOUBLE REGULAR §INTERVAL BASE_CYCLE 'day'"), "cannot go with REGULAR"],
  [addColumn("DOUBLE INTERVAL BASE_CYCLE §'hours'"), "did you mean `hour`?"],
  [addColumn("DOUBLE §SNAP"), "needs INTERVAL"],
  [addColumn("DOUBLE §ALLOW_NULLS"), "needs DERIVED"],
  [addColumn("STRING ROLLUP §SUM"), "needs numbers"],
  [addColumn("DOUBLE ROLLUP §GAPCOUNT"), "is regular"],
  [addColumn("§DOUBLE REFERENCES customer"), "STRING or LONG"],
  [addColumn("STRING §REFERENCES customer DERIVED DEPENDS ON (x FROM c)"), "cannot be a link"],
  [addColumn("DOUBLE §DERIVED AS '1'"), "needs a variable"],
  [addColumn("DOUBLE §DERIVED DEPENDS ON (a FROM kw, b FROM kw)"), "AS 'formula'"],
  [addColumn("DOUBLE DERIVED AS 'a' DEPENDS ON (a FROM kw, §a FROM kwh)"), "already a variable"],
  [addColumn("DOUBLE DERIVED AS §'x > 1' DEPENDS ON (x FROM kw)"), "make the column BOOLEAN"],
  [
    addColumn(
      `DOUBLE DERIVED AS 'if(s == "it''s",\n if(s == "''", 1, §kwhh), 0)' DEPENDS ON (s FROM state FILL_FORWARD, kwh FROM kwh)`,
    ),
    "`kwh`",
  ],
  [addColumn("DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (x FROM kwh CYCLE §'hour')"), "shorter"],
  [addVariable("x FROM §kwhh"), "no stream `kwhh` on meter; did you mean `kwh`?"],
  [addVariable("§x FROM state"), "make the column STRING"],
  [addVariable("x FROM customer[§''].rate"), "component's id"],
  [addVariable("x VIA §kwh"), "write FROM kwh"],
  [addVariable("x VIA §c.rate"), "`c.customer.stream`"],
  [addVariable("x VIA c.§region.limit"), "write `customer`"],
  [addVariable("x VIA §state.customer.rate"), "not a link"],
  [addVariable("x VIA customer(§r).rate"), "references region"],
  [addVariable("x VIA c.customer.§meter(c)"), "ends with the stream"],
  [addVariable("x VIA (SELECT §c FROM meter WHERE cuid = @_component_id)"), "names the stream"],
  [addVariable("x VIA (SELECT c, 'rate' FROM meter WHERE cuid = @§me)"), "@_component_uid"],
  [addVariable("x VIA (SELECT r, 'limit' FROM §customer WHERE cuid = @_component_id)"), "leads to meter"],
  [addVariable("x VIA (SELECT k.r, 'limit' FROM meter m §JOIN customer k ON m.c = k.cuid)"), "= (SELECT"],
  [addVariable("§x FROM plain CYCLE 'day'"), "a FUNCTION"],
  [addVariable("§x FROM plain CYCLE 'day' FILL_FORWARD"), "a FUNCTION"],
  [addVariable("§x FROM volts CYCLE 'day'"), "FILL_FORWARD"],
  [addVariable("x FROM volts §FUNCTION SUM"), "a CYCLE"],
  [addVariable("x FROM volts CYCLE 'day' FUNCTION §INTVLCOUNT"), "is regular"],
  [addVariable("x FROM state CYCLE 'day' FUNCTION §AVG"), "needs numbers"],
  [addVariable("x VIA c.customer.meter(c).state FAN §MAX"), "needs numbers"],
  [addVariable("§x VIA c.customer.meter(c).plain FAN SUM"), "an amount or a level?"],
  [addVariable("x FROM kw FILL_FORWARD §NO_FILL_FORWARD"), "cannot go with"],
  [addVariable("x FROM kw §REQUIRE_ALL"), "needs FAN"],
  [addVariable("§x FROM out"), "meter.out -> meter.out"],
  [addVariable("§x VIA c.customer.meter(c).out FAN MAX"), "meter.out -> meter.out"],
])("%s", (marked, words) => expectRefusal(marked, words));

const BILLED = apply(
  `${addColumn("DOUBLE DERIVED AS 'k * r' DEPENDS ON (k FROM kwh, r VIA c.customer.rate)")};
  ALTER TABLE customer ADD COLUMN daily DOUBLE DERIVED DEPENDS ON (x VIA meter(c).out CYCLE 'day' FUNCTION SUM FAN SUM)`,
  FLEET,
);
const HARMLESS = "ALTER TABLE meter ALTER COLUMN kwh FLOAT INTERVAL BASE_CYCLE 'hour'";

test.each([
  [`${HARMLESS};\n§ALTER TABLE customer DROP COLUMN rate`, "`meter.out`"],
  ["§ALTER TABLE meter DROP COLUMN c", "`meter.out`"],
  ["§DROP TABLE region", "`customer.r`"],
  ["§DROP TABLE meter", "`customer.daily`"],
  ["§ALTER TABLE meter DROP COLUMN kwh; ALTER TABLE meter ADD COLUMN kwh DOUBLE", "`meter.out`"],
  ["CREATE TABLE t (a LONG, b LONG DERIVED DEPENDS ON (a FROM a)); §ALTER TABLE t DROP COLUMN a", "`t.b`"],
])("in use: %s", (marked, words) => expectRefusal(marked, words, { code: "IN_USE", catalog: BILLED }));

test.each([
  [`${HARMLESS};\n§ALTER TABLE customer ALTER COLUMN rate STRING;\n${HARMLESS}`, "breaks `meter.out`"],
  ["§ALTER TABLE meter ALTER COLUMN c STRING REFERENCES owner; CREATE TABLE owner ()", "breaks `meter.out`"],
  [`§ALTER TABLE meter SET (TIMEZONE_ID = 'Europe/London'); ${HARMLESS}`, "customer names no zone"],
  [
    "ALTER TABLE customer ALTER COLUMN rate DOUBLE DERIVED DEPENDS ON (§d FROM daily)",
    "customer.rate -> customer.daily -> meter.out -> customer.rate",
  ],
])("breaks another definition: %s", (marked, words) => expectRefusal(marked, words, { catalog: BILLED }));

test("the zone rule is met by naming a zone, or by reading UTC", () => {
  const set = (table, zone) => `ALTER TABLE ${table} SET (TIMEZONE_ID = '${zone}');`;
  expect(apply(set("meter", "Etc/UTC"), BILLED).templates.get("meter").zone).toBe("Etc/UTC");
  expect(apply(set("meter", "Europe/London") + set("customer", "UTC"), BILLED).templates.get("customer").zone).toBe(
    "UTC",
  );
});

test("MAX_VARIABLES", () => {
  const variables = Array.from({ length: MAX_VARIABLES }, (_, index) => `v${index} FROM kw`).join(", ");
  const sql = (more) => addColumn(`DOUBLE DERIVED AS 'v0' DEPENDS ON (${variables}${more})`);
  expect(columnOf(apply(sql(""), FLEET), "meter", "out").derivation.variables).toHaveLength(MAX_VARIABLES);
  expectRefusal(sql(", §extra FROM kw"), `at most ${MAX_VARIABLES}`);
});

test("MAX_NESTING, which counts the bracket of DEPENDS ON", () => {
  const nested = (depth) =>
    addVariable(
      `x VIA (SELECT cuid, 'kw' FROM meter WHERE cuid = ${"(SELECT cuid FROM meter WHERE cuid = ".repeat(depth - 2)}@_component_id${")".repeat(depth - 1)}`,
    );
  expect(columnOf(apply(nested(MAX_NESTING), FLEET), "meter", "out").cycle.name).toBe("hour");
  expect(() => apply(nested(MAX_NESTING + 1), FLEET)).toThrow(`deeper than MAX_NESTING (${MAX_NESTING})`);
});

test("mangled DDL is applied or refused, and nothing else", () => {
  const pieces = [...BILLED.templates.values()].flatMap(({ ddl }) => ddl.split(/\b/));
  const edit = fc.tuple(fc.nat(pieces.length - 1), fc.constantFrom("", "\0", "😀", "constructor", ...pieces));
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const sql = edits.reduce((mangled, [index, piece]) => mangled.with(index, piece), pieces).join("");
    try {
      apply(sql);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      expect(error.details.line).toBeLessThanOrEqual(sql.split("\n").length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
