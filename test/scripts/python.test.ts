// Python as people write it: names that last from row to row, whole numbers, and DataFrames.
import { describe, expect, test } from "vitest";
import { SCRIPT_PAGE_ROWS } from "../../api/limits.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";
import { python } from "./languages.ts";

const open = enginesOnOneDatabase();
let tables = 0;

/** A table with these columns, and a script that reads `v` as `x` unless it says otherwise. */
async function withScript(
  code,
  { columns = "v DOUBLE", head = "OUTPUTS (y DOUBLE)", reads = "x FROM v", ...more } = {},
) {
  const table = `t${++tables}`;
  const script = `SCRIPT s LANGUAGE python ${head} DEPENDS ON (${reads}) AS $$${code}$$`;
  const tools = await open(`CREATE TABLE ${table} (${columns}, ${script}) WITH (EARLIEST = '1970-01-01T00:00:00Z')`, {
    python,
    ...more,
  });
  return {
    ...tools,
    table,
    put: (path, values, times = values.map((_, i) => i * HOUR)) => tools.write(`${table}/${path}`, times, values),
    rows: (path) => tools.settled(`${table}/${path}`),
    values: async (path) => (await tools.settled(`${table}/${path}`)).map(([, value]) => value),
    error: async (path) => (await tools.settle().then(() => tools.status(`${table}/${path}`))).error,
  };
}

const lines = (...each) => each.join("\n");
const first = (name, ...start) => lines(`try: ${name}`, "except NameError:", ...start.map((line) => `  ${line}`));
const TOTAL = lines("try: total += x", "except NameError: total = x", "y = total");

/** With pages this short, every other row begins at a checkpoint. */
const PAGINGS = [{}, { maxIntervals: 2 }];

describe.skipIf(!python)("names that last", () => {
  test.each([
    ["a NameError", TOTAL],
    ["the output itself", lines("try: y += x", "except NameError: y = x")],
    ["a look into globals()", lines("if 'total' not in globals(): total = 0", "total += x", "y = total")],
    ["the name of a built-in function", lines("if x == 1: sum = 0", "sum += x", "y = sum")],
    ["a look for the output", lines("if 'y' not in locals(): y = 0", "y += x")],
    ["globals().get", "y = total = globals().get('total', 0) + x"],
    ["a branch that only the first row takes", lines("if x == 1: total = 0", "total += x", "y = total")],
    ["a loop that only the first row enters", lines("for total in [0] * (x == 1): pass", "y = total = total + x")],
    ["`:=` in a part that is skipped", lines("x == 1 and (total := 0)", "y = total = total + x")],
    [
      "a suppressed error",
      lines("import contextlib", "new = x", "with contextlib.suppress(NameError): new += old", "y = old = new"),
    ],
    [
      "a function with `global`",
      lines(
        "def add(v):",
        "  global total",
        "  try: total += v",
        "  except NameError: total = v",
        "add(x)",
        "y = total",
      ),
    ],
    ["a list under two names", lines(first("a", "a = b = []"), "a.append(x)", "y = sum(b)")],
    ["a list that `state` holds too", lines(first("a", "a = state['a'] = []"), "a.append(x)", "y = sum(state['a'])")],
    ["an array", lines(first("a", "a = np.zeros(1)"), "a += x", "y = a[0]")],
    [
      "a module and a function from the first row",
      lines(
        first("seen", "import statistics as st", "seen = []", "def mean(): return st.fmean(seen) * n"),
        "seen.append(x)",
        "n = len(seen)",
        "y = round(mean())",
      ),
    ],
    [
      "closures that share a variable",
      lines(
        "def make(total=0):",
        "  def add(v):",
        "    nonlocal total",
        "    total += v",
        "  return add, lambda: total",
        first("add", "add, get = make()"),
        "add(x)",
        "y = get()",
      ),
    ],
    [
      "an object of the script's own class",
      lines(
        "class Base:",
        "  def __init__(self): self.sum = 0",
        "class Adder(Base):",
        "  def __init__(self): super().__init__()",
        "  @property",
        "  def total(self): return self.sum",
        first("adder", "adder = Adder()"),
        "adder.sum += x",
        "y = adder.total",
      ),
    ],
  ])("a total that is kept by %s adds up, for each component and however it is paged", async (_, code) => {
    for (const paging of PAGINGS) {
      const { put, values } = await withScript(code, paging);
      await put("a/v", [1, 2, 4, 8, 16]);
      await put("b/v", [1, 5]);
      expect(await values("a/y")).toEqual([1, 3, 7, 15, 31]);
      expect(await values("b/y")).toEqual([1, 6]);
    }
  });

  test("corrections, deletions and appends repair a total through its checkpoints", async () => {
    const { put, rows, status, table, engine, find } = await withScript(TOTAL);
    const random = seeded(1);
    const held = listOf(3 * SCRIPT_PAGE_ROWS, () => random(100));
    await put("a/v", held);
    for (const [at, value] of [
      [2000, 7],
      [0, null],
      [SCRIPT_PAGE_ROWS, null],
      [5, 1000],
      [held.length, 3],
    ]) {
      await rows("a/y");
      await put("a/v", [value], [at * HOUR]);
      held[at] = value;
    }
    let total = 0;
    const totals = held.flatMap((value, i) => {
      total += value;
      return value === null ? [] : [[i * HOUR, total]];
    });
    expect(await rows("a/y")).toEqual(totals);
    expect((await status(`${table}/a/y`)).lastRun.rows).toBeLessThanOrEqual(SCRIPT_PAGE_ROWS);
    expect((await engine.explain(await find(`${table}/a/y`), 3000 * HOUR, 1)).value).toBe(
      new Map(totals).get(3000 * HOUR),
    );
  });

  test.each([
    ["an output that is not assigned is a gap", "if x > 1: y = x", [2, 3]],
    [
      "so is one that is computed from itself",
      lines("if x > 1:", "  try: y += x", "  except NameError: y = x"),
      [2, 5],
    ],
    ["no other output lasts", lines("try: old = y", "except NameError: old = 0", "y = old + x"), [2, 1, 3, 1]],
    ["the time is given anew", lines("time = time.hour", "y = time"), [0, 1, 2, 3]],
    ["a variable is given anew", lines("y = x", "x = 9"), [2, 1, 3, 1]],
    ["a built-in function is given anew", lines("sum = sum([x, 1])", "y = sum"), [3, 2, 4, 2]],
    ["a deleted name is gone", lines(first("n", "n = 0"), "y = n = n + 1", "if x == 1: del n"), [1, 2, 1, 2]],
    [
      "a name that is assigned first does not last",
      lines("y = sum(k == 'tm' + 'p' for k in globals())", "tmp = 1"),
      [0, 0, 0, 0],
    ],
    [
      "what cannot be stored does no harm if no later row reads it",
      lines("import re", "for p in ['a']: m = re.match(p, 'a'); big = np.zeros(10**5)", "y = m.end() + big[0]"),
      [1, 1, 1, 1],
    ],
    [
      "a long chain of `elif` is followed",
      lines("if x < 0: k = 0", ...listOf(400, (i) => `elif x == ${i}: k = ${-i}`), "y = k"),
      [-2, -1, -3, -1],
    ],
  ])("%s", async (_, code, expected) => {
    for (const paging of PAGINGS) {
      const { put, values } = await withScript(code, paging);
      await put("a/v", [2, 1, 3, 1]);
      expect(await values("a/y")).toEqual(expected);
    }
  });

  test("an output may have the name of a built-in function that it calls", async () => {
    const { put, values } = await withScript("max = max(x, 2)", { head: "OUTPUTS (max DOUBLE)" });
    await put("a/v", [3, 1, 4]);
    expect(await values("a/max")).toEqual([3, 2, 4]);
  });

  test.each([
    [lines(first("g", "g = (i for i in range(9))"), "y = next(g)"), /line 1 .* `g` cannot be stored \(.*generator/],
    [lines("try: y = next(g)", "except: g = (i for i in range(9))"), /`g` cannot be stored/],
    [lines("if 'g' not in globals(): g = (i for i in range(9))", "y = next(g)"), /`g` cannot be stored/],
    [lines(first("big", "big = np.zeros(10**5)"), "y = big[0]"), /`big` cannot be stored: with it, more than 256 KiB/],
  ])("a row that reads what cannot be stored fails, and never begins again in silence: %s", async (code, message) => {
    for (const paging of PAGINGS) {
      const { put, error } = await withScript(code, paging);
      await put("a/v", [1, 2, 3]);
      expect(await error("a/y")).toMatch(message);
    }
  });

  test("a preview that begins in the middle has what the earlier rows left", async () => {
    const { engine, put, table } = await withScript("y = x");
    await put("a/v", [1, 2, 4, 8]);
    const sql = `ALTER TABLE ${table} ALTER SCRIPT s LANGUAGE python OUTPUTS (y DOUBLE) DEPENDS ON (x FROM v) AS $$${TOTAL}$$`;
    const range = { ...ALL_TIME, from: 2 * HOUR };
    const [{ rows }] = await engine.preview({ sql, template: table, stream: "y", components: ["a"], range, first: 9 });
    expect(rows.result).toEqual([7, 15]);
  });
});

describe.skipIf(!python)("whole numbers", () => {
  const columns = "i INTEGER, l LONG, d DOUBLE, p INTEGER POINT";
  const reads = `a FROM i, b FROM l, c FROM d, k FROM p, total FROM i CYCLE 'day' FUNCTION SUM FILL_FORWARD,
    mean FROM i CYCLE 'day' FUNCTION AVG FILL_FORWARD, n FROM d CYCLE 'day' FUNCTION NONGAPCOUNT`;

  async function typesSeen(head, code) {
    const { put, values } = await withScript(code, { columns, head, reads });
    await put("a/p", [4]);
    for (const stream of ["i", "l", "d"]) await put(`a/${stream}`, [6, 6], [0, 24 * HOUR]);
    return (await values("a/y")).at(-1);
  }

  test("arrive as int in row mode, while a DOUBLE and a mean stay float", async () => {
    const code = "y = ' '.join(type(each).__name__ for each in (a, b, c, k, total, mean, n))";
    expect(await typesSeen("REGULAR OUTPUTS (y STRING)", code)).toBe("int int float int int float int");
  });

  test("arrive as int64 in series mode", async () => {
    const code =
      "y = pd.Series(' '.join([type(k).__name__, *(str(s.dtype) for s in (a, b, c, total, mean, n))]), a.index)";
    expect(await typesSeen("SERIES OUTPUTS (y STRING)", code)).toBe("int int64 int64 float64 int64 float64 int64");
  });

  test("serve as bits and as an index, beside a null and a fractional DEFAULT", async () => {
    const { put, values } = await withScript("y = f\"{x and 'abcd'[x & 3]} {z}\"", {
      columns: "v INTEGER, w INTEGER",
      head: "ALLOW_NULLS ANY_ARRIVE OUTPUTS (y STRING)",
      reads: "x FROM v, z FROM w DEFAULT 0.5",
    });
    await put("a/v", [6], [0]);
    await put("a/w", [2], [HOUR]);
    expect(await values("a/y")).toEqual(["c 0.5", "None 2"]);
  });

  test("beyond 2^53 are a gap in an output series, and are never rounded", async () => {
    const { put, values } = await withScript("y = x * 3", { columns: "v LONG", head: "SERIES OUTPUTS (y LONG)" });
    await put("a/v", [2 ** 52 + 1, 5, -(2 ** 52) - 1]);
    expect(await values("a/y")).toEqual([15]);
  });
});

describe.skipIf(!python)("FRAMES", () => {
  const joining = {
    columns: "v DOUBLE, w INTEGER",
    head: "SERIES FRAMES OUTPUTS (y DOUBLE)",
    reads: "x1 FROM v, x2 FROM w",
  };
  const JOIN = "both = x1.join(x2, how='outer').fillna(0)";

  test.each([
    ["a Series", "y = both.x1 + both.x2"],
    ["a DataFrame of one column", "y = (both['x1'] + both['x2']).to_frame('any name')"],
    ["a DataFrame with a column of its name", "y = both.assign(y=both.sum(axis=1))"],
  ])("joins variables, one of which is empty on a page, and an output takes %s", async (_, code) => {
    const { put, rows } = await withScript(lines(JOIN, code), joining);
    await put("a/v", [1.5, 2, 3], [0, HOUR, 30 * HOUR]);
    await put("a/w", [10, 20], [HOUR, 2 * HOUR]);
    expect(await rows("a/y")).toEqual([
      [0, 1.5],
      [HOUR, 12],
      [2 * HOUR, 20],
      [30 * HOUR, 3],
    ]);
  });

  test("an output of several columns names them", async () => {
    const { put, error } = await withScript(lines(JOIN, "y = both"), joining);
    await put("a/v", [1]);
    expect(await error("a/y")).toMatch(/one named `y`, but its columns are: x1, x2/);
  });

  test("adding it derives the streams again", async () => {
    const code = "y = pd.Series(x.ndim, x.index)";
    const { engine, put, values, table } = await withScript(code, { head: "SERIES OUTPUTS (y DOUBLE)" });
    await put("a/v", [5]);
    expect(await values("a/y")).toEqual([1]);
    await engine.applyDdl(
      `ALTER TABLE ${table} ALTER SCRIPT s LANGUAGE python SERIES FRAMES OUTPUTS (y DOUBLE) DEPENDS ON (x FROM v) AS $$${code}$$`,
    );
    expect(await values("a/y")).toEqual([2]);
  });
});

test.each([
  ["js SERIES FRAMES", /FRAMES is for LANGUAGE python/],
  ["python FRAMES", /FRAMES needs SERIES/],
])("LANGUAGE %s is refused", async (head, message) => {
  const script = `SCRIPT s LANGUAGE ${head} OUTPUTS (y DOUBLE) DEPENDS ON (x FROM v) AS $$ y = x $$`;
  await expect(open(`CREATE TABLE refused (v DOUBLE, ${script})`)).rejects.toThrow(message);
});
