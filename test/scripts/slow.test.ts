// Scripts that take longer than their inputs stay the same.

import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { SCRIPT_PAGE_ROWS } from "../../api/limits.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { enginesOnOneDatabase, HOUR, NOW, series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { keepReporting } from "../support/reporting.ts";
import { python } from "./languages.ts";

const open = enginesOnOneDatabase();
const DAY = 24 * HOUR;
const START = Date.UTC(2025, 0, 1);
const PATIENTLY = { timeout: 100_000 };

/** JavaScript has no clock and cannot sleep. This takes many times as long as the pause between two reports. */
const DAWDLE = "for (let i = 0; i < 1e6; i++);";

const scriptOf = (code, head = "OUTPUTS (y DOUBLE)") =>
  `SCRIPT s LANGUAGE js ${head} DEPENDS ON (x FROM v) AS $$${code}$$`;

async function withScript(table, script, options = {}) {
  const tools = await open(`CREATE TABLE ${table} (v DOUBLE, ${script})`, options);
  onTestFinished(async () => void (await tools.engine.applyDdl(`DROP TABLE ${table}`)));
  return tools;
}

test("an endless script fails on three components that keep reporting, and holds up no request meanwhile", async () => {
  const { engine, status, find, settled, write } = await withScript("endless", scriptOf("while (x > 0); y = x"));
  await engine.applyDdl("ALTER TABLE endless ADD COLUMN plain DOUBLE DERIVED DEPENDS ON (x FROM v)");
  const ids = ["a", "b", "c"];
  const all = (time, value) => engine.writeSamples(ids.map((id) => series(`endless/${id}/v`, [time], [value])));
  await all(START, 1);
  const stop = keepReporting((count) => all(START + count, 1));
  const states = () => Promise.all(ids.map(async (id) => (await status(`endless/${id}/y`)).state));
  const failures = async () => (await states()).filter((state) => state === "FAILED").length;

  // If the deriver waited for a script, these requests would end only together with the script's failure.
  let [servedMeanwhile, requests] = [new Set(), 0];
  for (let failed = 0; failed < ids.length; ) {
    const before = await failures();
    await engine.explain(await find("endless/a/plain"), START, 1);
    await engine.applyDdl(`CREATE TABLE meanwhile${++requests} (v DOUBLE)`);
    failed = await failures();
    if (failed === before) servedMeanwhile.add(failed);
    await setTimeout(200);
  }
  expect([...servedMeanwhile]).toEqual(expect.arrayContaining([0, 2]));
  expect((await status("endless/c/y")).error).toMatch(/more than 5 s/);
  expect(await engine.countStates("endless")).toContainEqual({ state: "FAILED", count: 3 });

  // The last report mends the inputs while a call with the bad ones is still running.
  const times = listOf((await stop()) + 1, (i) => START + i);
  await engine.deleteComponents("endless", ["b", "c"]);
  await write(
    "endless/a/v",
    times,
    times.map(() => 0),
  );
  expect(await settled("endless/a/y")).toEqual(times.map((time) => [time, 0]));
  expect((await status("endless/a/y")).state).toBe("UP_TO_DATE");
});

test("every output of a slow script is stored on every component while the inputs keep changing", async () => {
  const code = `if (!state.began) { ${DAWDLE} } state.began = true; y = state.sum = (state.sum ?? 0) + x; z = x`;
  const { engine, read, settle, settled } = await withScript("rows", scriptOf(code, "OUTPUTS (y DOUBLE, z DOUBLE)"));
  const ids = ["a", "b", "c", "d"];
  // Each report corrects the first row, so no call is ever made twice.
  const report = (count) =>
    engine.writeSamples(ids.map((id) => series(`rows/${id}/v`, [START, START + count], [count, 1])));
  await report(1);
  const stop = keepReporting(report);
  await settle(PATIENTLY.timeout);
  for (const id of ids) {
    const [y, z] = [await read(`rows/${id}/y`), await read(`rows/${id}/z`)];
    // They are the rows of the inputs as those were at some moment.
    expect(y).toEqual(listOf(y[0][1] + 1, (i) => [START + i, y[0][1] + i]));
    expect(z).toHaveLength(z[0][1] + 1);
  }
  const last = await stop();
  for (const id of ids) expect(await settled(`rows/${id}/y`)).toEqual(listOf(last + 1, (i) => [START + i, last + i]));
});

test.each([
  ["rows", `if (x < 0) { ${DAWDLE} } y = x`, "", 1],
  ["pages", `${DAWDLE} y = x`, "SERIES", DAY / 128],
])("early %s that keep changing do not starve the later ones", async (name, code, mode, stepMs) => {
  const table = `early_${name}`;
  const { write, read, settled } = await withScript(table, scriptOf(code, `${mode} OUTPUTS (y DOUBLE)`));
  const times = listOf(3 * SCRIPT_PAGE_ROWS, (i) => START + i * stepMs);
  const valueAt = (i) => (i % SCRIPT_PAGE_ROWS === 0 ? -1 : i);
  await write(`${table}/a/v`, times, listOf(times.length, valueAt));
  const stop = keepReporting((count) => write(`${table}/a/v`, [START], [-count]));
  await expect.poll(() => read(`${table}/a/y`).then(({ length }) => length), PATIENTLY).toBe(times.length);
  await stop();
  expect(await settled(`${table}/a/y`)).toEqual(await read(`${table}/a/v`));
});

describe.skipIf(!python)("a script that runs until the test lets it end", () => {
  /** Each call of the script makes a file, and then waits until that is gone. */
  async function gate() {
    const file = join(await mkdtemp(join(inject("scratchFolder"), "gate-")), "running");
    return {
      code: `import os, time as clock\nopen("${file}", "w").close()\nwhile os.path.exists("${file}"): clock.sleep(0.01)\n`,
      isRunning: () => existsSync(file),
      release: () => rm(file),
    };
  }

  /** During each call, until `work` is done: changes the inputs, and uses the database and the core. */
  async function outrun({ engine, write, find }, table, { isRunning, release }, work) {
    const ended = Promise.allSettled([work]);
    for (let count = 2; !(await Promise.race([ended, setTimeout(10)])); ) {
      if (!isRunning()) continue;
      await write(`${table}/a/v`, [START, START + count], [count++, 1]);
      await engine.explain(await find(`${table}/a/plain`), START, 1);
      await engine.applyDdl(`ALTER TABLE ${table} ADD COLUMN c${count} DOUBLE`);
      await release();
    }
    return work;
  }

  const PLAIN = "plain DOUBLE DERIVED DEPENDS ON (x FROM v)";
  const scriptIn = (mode, { code }) =>
    `SCRIPT s LANGUAGE python ${mode} OUTPUTS (y DOUBLE, z DOUBLE) DEPENDS ON (x FROM v) AS $$${code}y = z = 2 * x$$`;

  test.each(["REGULAR", "SERIES"])("is previewed on the inputs that it was first given: %s", async (mode) => {
    const [template, gated] = [`previewed_${mode}`, await gate()];
    const tools = await withScript(template, PLAIN, { python });
    await tools.write(`${template}/a/v`, [START], [1]);
    const sql = `ALTER TABLE ${template} ADD ${scriptIn(mode, gated)}`;
    const request = { sql, template, stream: "y", components: ["a"], range: ALL_TIME, first: 100 };
    const [preview] = await outrun(tools, template, gated, tools.engine.preview(request));
    expect(preview).toMatchObject({ rows: { result: [2], variables: [{ values: [1] }] }, warnings: [], error: null });
  });

  test.each(["REGULAR", "SERIES"])(
    "stores what one call gave in all its outputs, and then goes on: %s",
    async (mode) => {
      const [table, gated] = [`stored_${mode}`, await gate()];
      const tools = await withScript(table, `${PLAIN}, ${scriptIn(mode, gated)}`, { python });
      await tools.write(`${table}/a/v`, [START], [1]);
      await expect.poll(gated.isRunning, PATIENTLY).toBe(true);
      await tools.write(`${table}/a/v`, [START], [5]);
      await tools.engine.explain(await tools.find(`${table}/a/plain`), START, 1);
      for (const value of [2, 10]) {
        await expect.poll(gated.isRunning, PATIENTLY).toBe(true);
        await gated.release();
        for (const output of ["y", "z"])
          await expect.poll(() => tools.read(`${table}/a/${output}`), PATIENTLY).toEqual([[START, value]]);
      }
      await tools.settle();
    },
  );

  test("has the rows that the clock adds meanwhile derived before a settle ends", async () => {
    let now = NOW;
    const gated = await gate();
    const script = scriptIn("INTERVAL BASE_CYCLE 'hour' UNTIL NOW", gated).replace("x FROM v", "x FROM v FILL_FORWARD");
    const { engine, write, read } = await withScript("clocked", `${PLAIN}, ${script}`, { python, clock: () => now });
    await write("clocked/a/v", [NOW], [1]);
    await expect.poll(gated.isRunning, PATIENTLY).toBe(true);
    await engine.applyDdl("ALTER TABLE clocked ADD COLUMN w DOUBLE");
    now += HOUR;
    const settling = engine.settle(PATIENTLY.timeout).then(() => read("clocked/a/y"));
    while (!(await Promise.race([settling, setTimeout(10)]))) if (gated.isRunning()) await gated.release();
    expect(await settling).toHaveLength(2);
  });
});
