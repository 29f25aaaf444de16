import assert from "node:assert";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "vitest";
import { scriptsIn } from "../../api/language/apply.ts";
import { FUNCTIONS } from "../../api/language/formula/functions.ts";
import { Mistake } from "../../api/language/mistakes.ts";
import { loadCatalog, saveCatalog } from "../../api/language/stored.ts";
import { evaluate } from "../formula/evaluating.ts";
import { addVariable, apply, FLEET } from "../language/ddl.ts";
import { listOf } from "../support/random.ts";
import { fuzz, mutatorOf, pick, type Random } from "./fuzzing.ts";

const EXAMPLES = new URL("../../examples/", import.meta.url);
const examples = readdirSync(EXAMPLES)
  .filter((name) => name.endsWith(".sql"))
  .map((name) => readFileSync(new URL(name, EXAMPLES), "utf8").replace(/--.*\n/g, ""));

/** What is accepted must also load again, or the next start of the server would fail. */
function applyAndReload(sql: string, catalog?) {
  const saved = saveCatalog(apply(sql, catalog));
  scriptsIn(sql);
  let reloaded: string;
  try {
    reloaded = saveCatalog(loadCatalog(saved));
  } catch (error) {
    assert.fail(`it does not load again: ${error}`);
  }
  assert.equal(reloaded, saved);
}

fuzz("whole schemas", 200, mutatorOf(examples), applyAndReload);

const STATEMENTS = [
  "CREATE CYCLE 'shift' EVERY 8 HOUR; ALTER TABLE meter ADD COLUMN s DOUBLE INTERVAL BASE_CYCLE 'shift' ROLLUP SUM",
  "ALTER TABLE meter ADD COLUMN n INTEGER MIN 0 MAX 10 UNIT 'x'; ALTER TABLE meter DROP COLUMN gain",
  "ALTER TABLE meter ALTER COLUMN volts DOUBLE COUNTER WRAPS 65536; CREATE TABLE t (a JSON, b DOUBLE[]); DROP TABLE t",
  "ALTER TABLE meter ADD COLUMN d DOUBLE DERIVED AS 'x * 2' ALLOW_NULLS DEPENDS ON (x FROM volts FILL_FORWARD MAX_AGE 'PT2H')",
  addVariable("x FROM kw CYCLE 'day' FUNCTION INTEGRAL PER 'hour' OFFSET -1 DEFAULT -2.5"),
  "ALTER TABLE meter ADD SCRIPT w LANGUAGE js OUTPUTS (a BOOLEAN, b INTEGER) DEPENDS ON (x FROM volts) AS $$ a = x > 1; $$",
  `ALTER TABLE meter ADD SCRIPT w LANGUAGE python SERIES PAGE 'day' LOOK_BACK 'PT1H' OUTPUTS (r DOUBLE)
    DEPENDS ON (x FROM volts) AS $$ r = x $$; ALTER TABLE meter DROP SCRIPT w`,
  ...examples.flatMap((sql) => sql.match(/CREATE (CYCLE|TIME.FILTER)[^;]*/g) ?? []),
];

fuzz("DDL with scripts", 1000, mutatorOf(STATEMENTS), (sql) => applyAndReload(sql, FLEET));

const PATHS = [
  "c.customer.rate",
  "c.customer.r.region.limit",
  "c.customer.meter(c).volts FAN SUM NO_FILL_FORWARD",
  "(SELECT c, 'rate' FROM meter WHERE _component_uid = @_component_uid)",
  "(SELECT r, 'limit' FROM customer WHERE cuid IN (SELECT c FROM meter WHERE _component_id = @_component_id))",
  "(SELECT _component_uid, 'volts' FROM meter WHERE c IN (SELECT c FROM meter WHERE cuid = @_component_uid)) FAN AVG FILL_FORWARD",
  "(SELECT _component_uid, 'limit' FROM region WHERE _component_id = 'north')",
];

fuzz("paths and Resolution SQL", 1000, mutatorOf(PATHS), (path) => applyAndReload(addVariable(`x VIA ${path}`), FLEET));

test("what is mutated is sound", () => {
  for (const sql of examples) apply(sql);
  for (const sql of [...STATEMENTS, ...PATHS.map((path) => addVariable(`x VIA ${path}`))]) apply(sql, FLEET);
});

const TERMS = ["x", "x", "s", "s", "0", "1", "-1", "2.5", "1e308", "1e15", "null", "true", "x > 1"];
const TEXTS = ["", "a", "(a+)$", "$1", "$.a[0]", "yyyy-MM-dd", "Europe/London", "PT1H", "day", "peak"];
const COLUMNS = { x: [1, null, -0.5, 1e308, 1.7e12], s: ["a", "", null, '{"a":[1]}', "\ud800"] };

function formulaOf(random: Random, depth = 2): string {
  const inner = () => formulaOf(random, random(depth));
  if (depth === 0) return random(4) ? pick(random, TERMS) : JSON.stringify(pick(random, TEXTS));
  if (random(4) === 0)
    return `(${inner()} ${pick(random, ["+", "-", "*", "/", "%", "^", "<", "==", "&&"])} ${inner()})`;
  return `${pick(random, FUNCTIONS).name}(${listOf(pick(random, [0, 1, 1, 1, 2, 2, 3, 4]), inner).join(", ")})`;
}

const mutateFormula = mutatorOf([...TERMS, ...TEXTS, ...FUNCTIONS.map(({ name }) => `${name}(x, "a")`)]);

fuzz(
  "formulas, which are evaluated if they compile",
  4000,
  (random) => (random(3) ? formulaOf(random) : mutateFormula(random, formulaOf(random))),
  // A reference map needs a database.
  (text) => evaluate(text.replace(/lookup/gi, "coalesce"), COLUMNS),
  Mistake,
);
