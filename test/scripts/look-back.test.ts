// A preview warns when a series script's rows depend on where its pages begin.
import { describe, expect, test } from "vitest";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { inBothLanguages, python } from "./languages.ts";

const open = enginesOnOneDatabase();
const START = Date.UTC(2025, 5, 1);
let tables = 0;

/** Previews a script on 72 samples: by default three days of hours, which hold 0, 1, 2 and so on. */
async function warningsOf(
  language,
  head,
  code,
  { stepMs = HOUR, valueAt = (i) => i, first = 1000, from = -Infinity } = {},
) {
  const template = `t${++tables}`;
  const { engine, write } = await open(`CREATE TABLE ${template} (v DOUBLE)`, { python });
  await write(
    `${template}/a/v`,
    listOf(72, (i) => START + i * stepMs),
    listOf(72, valueAt),
  );
  const sql = `ALTER TABLE ${template} ADD SCRIPT s LANGUAGE ${language} SERIES ${head}
    OUTPUTS (z DOUBLE, y DOUBLE) DEPENDS ON (x FROM v) AS $$z = x; ${code}$$`;
  const range = { ...ALL_TIME, from };
  const [{ warnings, error }] = await engine.preview({ sql, template, stream: "y", components: ["a"], range, first });
  expect(error).toBeNull();
  return warnings;
}

inBothLanguages((language, pick) => {
  const rise = pick(
    "y = { times: x.times, values: x.values.map((v, i) => (i ? v - x.values[i - 1] : null)) }",
    "y = x.diff()",
  );
  const total = pick("let sum = 0; y = { times: x.times, values: x.values.map((v) => (sum += v)) }", "y = x.cumsum()");

  test("a difference with no LOOK_BACK loses the first row of each page", async () => {
    expect(await warningsOf(language, "", rise)).toEqual([
      expect.stringContaining(
        "With LOOK_BACK 'PT24H', 2 rows differ: at 2025-06-02T00:00:00Z, `y` is 1 and not a gap.",
      ),
    ]);
  });

  test("with enough LOOK_BACK there is no warning", async () => {
    expect(await warningsOf(language, "LOOK_BACK 'PT1H'", rise)).toEqual([]);
  });

  test("a running total differs with any LOOK_BACK", async () => {
    // The second day begins with 23 + 24, and not with 0 + 1 + ... + 24.
    expect(await warningsOf(language, "LOOK_BACK 'PT1H'", total)).toEqual([
      expect.stringContaining("'PT26H', 48 rows differ: at 2025-06-02T00:00:00Z, `y` is 300 and not 47."),
    ]);
  });

  test("samples that lie several pages apart are found", async () => {
    const [warning] = await warningsOf(language, "LOOK_BACK 'PT1H'", rise, { stepMs: 7 * 24 * HOUR, first: 5 });
    expect(warning).toContain("'PT170H', 4 rows differ");
  });

  test("only the rows of the preview count", async () => {
    expect(await warningsOf(language, "", rise, { first: 24 })).toEqual([]);
    expect(await warningsOf(language, "", rise, { from: START + 48 * HOUR })).toEqual([
      expect.stringContaining("1 row differs"),
    ]);
  });

  test("a script that fails only with the longer LOOK_BACK keeps its preview", async () => {
    const code = pick("if (x.times.length > 24) throw new Error('long'); y = x", "assert len(x) <= 24, 'long'; y = x");
    expect(await warningsOf(language, "", code)).toEqual([
      expect.stringMatching(/^With LOOK_BACK 'PT24H'.*Error: long/),
    ]);
  });
});

describe.skipIf(!python)("python", () => {
  test("the last digits of a rolling statistic are no difference", async () => {
    const valueAt = (i) => 1000 * Math.sin(i);
    expect(await warningsOf("python", "LOOK_BACK 'PT5H'", "y = x.rolling('5h').std()", { valueAt })).toEqual([]);
    expect(await warningsOf("python", "LOOK_BACK 'PT3H'", "y = x.rolling('5h').std()", { valueAt })).toHaveLength(1);
  });
});
