import { describe, expect, test, vi } from "vitest";
import { MAX_SCRIPT_PAGE_SAMPLES } from "../../api/limits.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { earliestInPandas, inBothLanguages, python } from "./languages.ts";

// Before any worker starts.
vi.stubEnv("SERVER_SECRET", "hidden");

const open = enginesOnOneDatabase();
let tables = 0;

/** A table with `v` and one script that reads it as `x`. */
async function withScript(language, code, { outputs = "y DOUBLE", type = "DOUBLE", more = "", rest = "" } = {}) {
  const table = `t${++tables}`;
  const script = `SCRIPT s LANGUAGE ${language} ${more} OUTPUTS (${outputs}) DEPENDS ON (x FROM v) AS $$${code}$$`;
  const tools = await open(
    `CREATE TABLE ${table} (v ${type}, ${script}${rest}) WITH (EARLIEST = '0001-01-01T00:00:00Z')`,
    { python },
  );
  const at = (path) => `${table}/${path}`;
  return {
    ...tools,
    table,
    at,
    put: (id, values, times = listOf(values.length, (i) => i * HOUR)) => tools.write(at(`${id}/v`), times, values),
    values: async (path) => (await tools.settled(at(path))).map(([, value]) => value),
    state: (path) => tools.settle().then(() => tools.status(at(path))),
  };
}

inBothLanguages((language, pick) => {
  test("an error names the line, the component and the row, and the streams keep their values", async () => {
    const code = pick("\ny = x;\nz = x > 5 ? state.no.such : 0;\n", "\ny = x\nz = state['no'] if x > 5 else 0\n");
    const { put, values, state, table } = await withScript(language, code, { outputs: "y DOUBLE, z DOUBLE" });
    await put("a", [1, 2]);
    expect(await values("a/y")).toEqual([1, 2]);
    await put("a", [3, 4, 9]);
    await put("b", [5]);
    for (const output of ["y", "z"]) {
      expect(await state(`a/${output}`)).toMatchObject({
        state: "FAILED",
        error: expect.stringMatching(`line 3 .* on ${table}/a in the row of 1970-01-01T02:00:00Z: (Type|Key)Error`),
      });
    }
    expect([await values("a/y"), await values("b/y")]).toEqual([[1, 2], [5]]);
    await put("a", [3, 4, 5]);
    expect([await values("a/y"), (await state("a/z")).state]).toEqual([[3, 4, 5], "UP_TO_DATE"]);
  });

  test("an endless loop fails its stream alone, while reads, writes and other streams go on", async () => {
    const code = pick("\nwhile (x > 1) {}\ny = x", "\nwhile x > 1: pass\ny = x");
    const { put, values, state, status, read, at, engine, table } = await withScript(language, code, {
      rest: ", plain DOUBLE DERIVED DEPENDS ON (x FROM v)",
    });
    // Checks at once start more workers, whose start would otherwise use up the loop's five seconds.
    const other = `ALTER TABLE ${table} ADD SCRIPT other LANGUAGE ${language} OUTPUTS (z DOUBLE) DEPENDS ON (x FROM v) AS $$z = x$$`;
    await Promise.all(listOf(3, () => engine.planDdl(other)));
    await put("stuck", [2]);
    await put("fine", [1]);
    await expect.poll(() => read(at("fine/y")), { timeout: 60_000 }).toEqual([[0, 1]]);
    await expect.poll(() => read(at("stuck/plain")), { timeout: 60_000 }).toEqual([[0, 2]]);
    await engine.applyDdl(`CREATE TABLE meanwhile_${language} (v DOUBLE)`);
    expect((await status(at("stuck/y"))).state).toBe("PENDING");
    expect((await state("stuck/y")).error).toMatch(
      new RegExp(`${pick("`s`", "line 2 .*")} failed on .* more than 5 s on one page`),
    );
    await put("stuck", [0]);
    expect(await values("stuck/y")).toEqual([0]);
  });

  test.each([
    [
      "allocation",
      "const all = []; while (x) all.push(new Uint8Array(1e7)); y = x",
      "all = []\nwhile x: all.append(np.empty(10**7))\ny = x",
      /MiB of memory/,
    ],
    [
      "recursion",
      "const f = () => 1 + f(); y = x && f()",
      "def f(): return 1 + f()\ny = x and f()",
      /stack overflow|RecursionError/,
    ],
    [
      "state",
      "state.all = 'a'.repeat(x * 3e5); y = x",
      "state['all'] = 'a' * int(x * 3e5); y = x",
      /`state` holds more than 256 KiB/,
    ],
    [
      "kind of value",
      "y = x ? 'one' : 0",
      "y = 'one' if x else 0",
      /`y` takes a number, but was given the str(ing)? one/,
    ],
    [
      "kind of state",
      "if (x) state.f = () => 1; y = x",
      "if x: state['f'] = (i for i in [1])\ny = x",
      /`state(.f)?` (is not JSON|cannot be stored)/,
    ],
  ])("a runaway or wrong %s fails that stream alone", async (_, js, py, error) => {
    const { put, values, state } = await withScript(language, pick(js, py));
    await put("bad", [1]);
    expect((await state("bad/y")).error).toMatch(error);
    await put("good", [0]);
    expect(await values("good/y")).toEqual([0]);
  });

  test.each([
    ["BOOLEAN", [true, false]],
    ["STRING", ['é\u0000"😀', ""]],
    ["JSON", [{ a: [1, null] }, "text"]],
    ["DOUBLE[]", [[1.5, 2], []]],
    ["DATETIME", ["2025-06-01T00:00:00.123Z", pick("0001-01-01T00:00:00Z", earliestInPandas)]],
    ["LONG", [2 ** 53 - 1, -7]],
  ])("%s passes through both modes unchanged", async (type, written) => {
    for (const more of ["", "SERIES"]) {
      const { put, values } = await withScript(language, "y = x", { outputs: `y ${type}`, type, more });
      await put("a", written);
      expect(await values("a/y"), more).toEqual(await values("a/v"));
      expect(await values("a/y")).toHaveLength(2);
    }
  });

  test("a late sample replays from the checkpoint before it, and state comes back exactly", async () => {
    const code = pick(
      "state.far ??= Infinity; state.b = state.a ??= []; state.a[0] = x; y = x < state.far ? state.b[0] + (state.last ?? 0) : -1; state.last = x",
      "state.setdefault(1, (math.inf,))\ny = x + state.get('last', 0) if (x,) < state[1] else -1\nstate['last'] = x",
    );
    const { put, values, state } = await withScript(language, code);
    await put(
      "a",
      listOf(10_000, () => 1),
    );
    await values("a/y");
    await put("a", [5], [5000 * HOUR]);
    expect(await values("a/y")).toEqual(listOf(10_000, (i) => (i === 0 ? 1 : i === 5000 || i === 5001 ? 6 : 2)));
    expect((await state("a/y")).lastRun.rows).toBeLessThanOrEqual(1024);
  });

  test("a page may hold as many samples as the limit allows", async () => {
    const code = pick(
      "y = { times: [page.from], values: [x.values.reduce((a, b) => a + b)] }",
      "y = pd.Series([x.sum()], [page.left])",
    );
    const { put, values } = await withScript(language, code, { more: "SERIES" });
    for (let from = 0; from < MAX_SCRIPT_PAGE_SAMPLES; from += 100_000) {
      const times = listOf(100_000, (i) => from + i);
      await put("a", times, times);
    }
    expect(await values("a/y")).toEqual([(MAX_SCRIPT_PAGE_SAMPLES * (MAX_SCRIPT_PAGE_SAMPLES - 1)) / 2]);
  });

  test("a series script sees a point as a value, and an interval output refuses a stray time", async () => {
    const table = `p_${language}`;
    const code = pick("y = { times: x.times, values: x.values.map((v) => v * k) }", "y = x * k");
    const { write, settled, status } = await open(
      `CREATE TABLE ${table} (v DOUBLE, f DOUBLE POINT, SCRIPT s LANGUAGE ${language} SERIES
        OUTPUTS (y DOUBLE INTERVAL BASE_CYCLE 'hour') DEPENDS ON (x FROM v, k FROM f) AS $$ ${code} $$)
        WITH (TIMEZONE_ID = 'Asia/Tokyo')`,
      { python },
    );
    await write(`${table}/a/f`, [0, 10 * HOUR], [2, 3]);
    await write(`${table}/a/v`, [14 * HOUR, 15 * HOUR], [1, 1]);
    expect(await settled(`${table}/a/y`)).toEqual([
      [14 * HOUR, 2],
      [15 * HOUR, 3],
    ]);
    await write(`${table}/a/v`, [1], [1]);
    await settled(`${table}/a/y`);
    expect((await status(`${table}/a/y`)).error).toMatch(
      /00:00:00.001Z, which is not the start of an interval of 'hour'/,
    );
  });

  test("preview gives printed lines, warnings and errors, and stores nothing", async () => {
    const { engine, put, values, table } = await withScript(language, "y = x");
    await put(
      "a",
      listOf(300, (i) => i),
    );
    await engine.createComponents(table, ["empty"]);
    await values("a/y");
    const preview = (code) =>
      engine.preview({
        sql: `ALTER TABLE ${table} ALTER SCRIPT s LANGUAGE ${language} OUTPUTS (y DOUBLE, z DOUBLE) DEPENDS ON (x FROM v) AS $$${code}$$`,
        template: table,
        stream: "y",
        components: ["a", "empty"],
        range: ALL_TIME,
        first: 1000,
      });
    const [full, empty] = await preview(
      pick("print('got', x, 'a'.repeat(5000)); y = x * 2", "print('got', int(x), 'a' * 5000); y = x * 2"),
    );
    expect(full).toMatchObject({ changed: 299, warnings: ["The script never assigned `z`."], error: null });
    expect(full.printed).toHaveLength(200);
    expect(full.printed[1]).toEqual({ time: HOUR, text: "got 1 ".padEnd(1000, "a") });
    expect(empty.warnings).toEqual([`\`x\` is empty on ${table}/empty: \`v\` has no samples.`]);
    const [failed] = await preview("print('before'); y = unknown");
    expect(failed).toMatchObject({
      printed: [{ time: 0, text: "before" }],
      error: expect.stringMatching(/unknown.* not defined/),
    });
    expect((await values("a/y")).at(-1)).toBe(299);
  });

  test("drill-into and explain open both modes", async () => {
    const rows = await withScript(
      language,
      pick("if (x) y = state.n = (state.n ?? 0) + x", "if x: y = state['n'] = state.get('n', 0) + x"),
    );
    const code = pick("y = { times: x.times.map((t) => t + 1), values: x.values }", "y = x.shift(freq='1ms')");
    const pages = await withScript(language, code, { more: "SERIES LOOK_BACK 'PT1H'" });
    for (const each of [rows, pages]) await each.put("a", [1, 0, 2]).then(() => each.values("a/y"));
    const [ofRows, ofPages] = [await rows.find(rows.at("a/y")), await pages.find(pages.at("a/y"))];
    const range = { from: HOUR, to: Infinity };
    expect(await rows.engine.drillInto({ stream: ofRows, range, first: 9 })).toMatchObject({
      result: [null, 3],
      variables: [{ name: "x", values: [0, 2] }],
    });
    expect((await rows.engine.explain(ofRows, HOUR, 9)).gap).toBe("The script gives `y` no value there.");
    expect(await pages.engine.drillInto({ stream: ofPages, range, first: 3 })).toEqual({
      times: [HOUR, HOUR + 1, 2 * HOUR],
      result: [null, 0, null],
      variables: [{ name: "x", values: [0, null, 2] }],
      next: 2 * HOUR + 1,
    });
    expect(await pages.engine.explain(ofPages, 5 * HOUR, 9)).toMatchObject({
      time: 2 * HOUR + 1,
      value: 2,
      variables: [{ name: "x", value: 2, window: { from: -HOUR, to: 24 * HOUR }, memberCount: 1 }],
    });
    expect((await pages.engine.explain(ofPages, 50 * HOUR, 9)).gap).toMatch(/is not run/);
  });

  test("a syntax error is refused with its line", async () => {
    await expect(withScript(language, "\n  y = 1\n  y = * 2\n")).rejects.toMatchObject({
      code: "BAD_DEFINITION",
      message: expect.stringMatching(/line 3 of the script `s`, SyntaxError/),
      details: { line: 3, column: 3 },
    });
  });
});

test.each([
  ["y = Date.now()", /no clock/],
  ["y = +new (new Date(0).constructor)()", /no clock/],
  ["y = Math.random()", /no random numbers/],
  ["count = 1", /count.* not defined/],
  ["globalThis.count = 1", /not extensible/],
  ["Object.getPrototypeOf([].values()).count = 1", /not extensible/],
  ["print.count = 1", /not extensible/],
  ["y = require('fs')", /require.* not defined/],
  ["const error = new Error('mine'); error.name = 'Odd'; throw error", /Odd: mine/],
  ["throw 'text'", /it threw "text"/],
])("JavaScript fails on %s", async (code, error) => {
  const { put, state } = await withScript("js", code);
  await put("a", [1]);
  expect((await state("a/y")).error).toMatch(error);
});

describe.skipIf(!python)("python", () => {
  test("a worker has none of the server's environment, and one run gives all outputs", async () => {
    const code = "import os\nseen = os.environ.get('SERVER_SECRET', 'nothing')\na = b = os.urandom(8).hex()";
    const { put, values } = await withScript("python", code, { outputs: "seen STRING, a STRING, b STRING" });
    await put("c", [1]);
    expect(await values("c/seen")).toEqual(["nothing"]);
    expect(await values("c/a")).toEqual(await values("c/b"));
  });

  test.each([
    ["import os; os._exit(3)", /worker died: it ended with code 3/],
    ["import signal; signal.setitimer(signal.ITIMER_REAL, 0)\nwhile True: pass", /more than 5 s/],
  ])("a worker is replaced after %s", async (code, error) => {
    const { put, state, values } = await withScript("python", `if x: exec(${JSON.stringify(code)})\ny = x`);
    await put("bad", [1]);
    expect((await state("bad/y")).error).toMatch(error);
    await put("good", [0]);
    expect(await values("good/y")).toEqual([0]);
  });
});
