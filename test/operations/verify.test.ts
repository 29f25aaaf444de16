import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR, NOW, series } from "../support/engine.ts";
import { tamperWithHeads, withFlippedBit } from "../support/heads.ts";

const open = enginesOnOneDatabase();
const upTo = (count) => Array.from({ length: count }, (_, i) => i);

const tableOf = (name) => `CREATE TABLE ${name} (
  x DOUBLE,
  twice DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM x),
  total DOUBLE DERIVED AS 'runningSum(v)' DEPENDS ON (v FROM x),
  SCRIPT tally LANGUAGE js OUTPUTS (sum DOUBLE) DEPENDS ON (v FROM x) AS $$ sum = state.sum = (state.sum ?? 0) + v; $$,
  SCRIPT negate LANGUAGE js SERIES OUTPUTS (minus DOUBLE) DEPENDS ON (v FROM x)
    AS $$ minus = { times: v.times, values: v.values.map((value) => -value) }; $$)`;

async function site(name, ddl = tableOf(name), options = {}) {
  const opened = await open(ddl, options);
  const run = (query) => opened.database.transaction("", (tx) => tx.execute(query));
  async function where(path) {
    const { component, column } = await opened.find(`${name}/${path}`);
    return sql`component = ${component.key} and column_id = ${column.id}`;
  }
  async function verify(afterStep = async () => {}) {
    const total = { streams: 0, findings: [] };
    for await (const step of opened.engine.verify(name)) {
      total.streams += step.streams;
      total.findings.push(
        ...step.findings.map(({ kind, stream, range }) => [kind, stream.slice(name.length + 1), range]),
      );
      await afterStep();
    }
    return total;
  }
  /** Replaces a stream's rows in a table with those of another, which are sound in themselves. */
  async function copy(table, field, from, to, filter = sql`true`) {
    const key = table === "chunks" ? sql`first_ms` : sql`time_ms`;
    const [rows, target] = [sql`select ${key} as at, ${field} as value from ${sql.raw(table)}`, await where(to)];
    for (const { at, value } of await run(sql`${rows} where ${await where(from)} and ${filter}`)) {
      await run(sql`update ${sql.raw(table)} set ${field} = ${value} where ${target} and ${key} = ${at}`);
    }
  }
  return { ...opened, run, where, verify, copy };
}

/** Components a and b, with five chunks each. They differ at 1,500 and 1,600. */
async function twoComponents(name) {
  const made = await site(name);
  const times = upTo(5120);
  await made.write(`${name}/a/x`, times, Array(5120).fill(1));
  await made.write(`${name}/b/x`, times, Object.assign(Array(5120).fill(1), { 1500: 2, 1600: 3 }));
  await made.settle();
  return made;
}

test("wrong rows are found with their range, in formulas and scripts, though the cache has the right ones", async () => {
  const { verify, copy, engine, settle, read } = await twoComponents("wrong");
  expect(await verify()).toEqual({ streams: 8, findings: [] });
  for (const stream of ["twice", "total", "sum", "minus"]) {
    await read(`wrong/a/${stream}`);
    await copy("chunks", sql`data`, `b/${stream}`, `a/${stream}`, sql`first_ms = 1024`);
  }
  expect((await verify()).findings).toEqual([
    ["DIFFERENT", "a/twice", { from: 1500, to: 1601 }],
    ["DIFFERENT", "a/total", { from: 1500, to: 2048 }],
    ["DIFFERENT", "a/sum", { from: 1500, to: 2048 }],
    ["DIFFERENT", "a/minus", { from: 1500, to: 1601 }],
  ]);
  await engine.rederive({ template: "wrong", stream: "twice", components: ["a"], range: { from: 1500, to: 1601 } });
  await settle();
  expect((await verify()).findings.map(([, stream]) => stream)).toEqual(["a/total", "a/sum", "a/minus"]);
});

test("rows that follow from a wrong checkpoint are found", async () => {
  const { verify, copy, write, settled } = await twoComponents("misled");
  for (const stream of ["total", "sum"]) await copy("checkpoints", sql`state`, `b/${stream}`, `a/${stream}`);
  await write("misled/a/x", [5000], [0]);
  expect((await settled("misled/a/total")).at(-1)).toEqual([5119, 5122]);
  expect((await verify()).findings).toEqual([
    ["DIFFERENT", "a/total", { from: 4096, to: 5120 }],
    ["DIFFERENT", "a/sum", { from: 4096, to: 5120 }],
  ]);
});

test("damaged and missing chunks are found, in written streams too", async () => {
  const ddl = "CREATE TABLE broken (x DOUBLE, y DOUBLE, twice DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM x))";
  const { verify, run, where, write, settle, database, find } = await site("broken", ddl);
  for (const id of ["a", "b", "c"]) await write(`broken/${id}/x`, upTo(3072), upTo(3072));
  await write("broken/a/y", [7, 8], [1, 2]);
  await settle();
  const flipped = (bytes) => sql`${bytes} = set_byte(${bytes}, 8, get_byte(${bytes}, 8) # 1)`;
  await run(sql`update chunks set ${flipped(sql`data`)} where ${await where("a/x")} and first_ms = 1024`);
  const y = (await find("broken/a/y")).column.id;
  await database.transaction("", (tx) =>
    tamperWithHeads(tx, ({ column, tail }) => column === y && tail && { tail: withFlippedBit(tail, 8) }),
  );
  await run(sql`delete from chunks where ${await where("b/twice")} and first_ms = 1024`);
  expect(await verify()).toEqual({
    streams: 2,
    findings: [
      ["DAMAGED", "a/x", { from: 1024, to: 2048 }],
      ["DAMAGED", "a/y", { from: 7, to: 9 }],
      ["DAMAGED", "b/twice", { from: 0, to: 3072 }],
      ["UNDERIVABLE", "a/twice", null],
      ["DIFFERENT", "b/twice", { from: 1024, to: 2048 }],
    ],
  });
});

test("work that is held or has failed, and rows that the clock is yet to bring, are no difference", async () => {
  let now = NOW;
  const { verify, write, settle, engine } = await site(
    "excused",
    `CREATE TABLE excused (x DOUBLE,
      later DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM x) SCHEDULE 'day',
      held DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED AS 'v' DEPENDS ON (v FROM x FILL_FORWARD) UNTIL NOW,
      SCRIPT picky LANGUAGE js OUTPUTS (y DOUBLE) DEPENDS ON (v FROM x) AS $$ if (v > 1) throw new Error("no"); y = v; $$)`,
    { clock: () => now },
  );
  await write("excused/a/x", [NOW - 3 * HOUR], [1]);
  await settle();
  await engine.writeSamples([series("excused/a/x", [NOW - 3 * HOUR], [2])], { waitMs: 1000 });
  await expect.poll(async () => (await verify()).streams).toBe(1);
  now += 5 * HOUR;
  const { findings } = await verify();
  expect(findings.filter(([kind, stream]) => kind !== "SKIPPED" || stream !== "a/held")).toEqual([
    ["SKIPPED", "a/later", null],
    ["SKIPPED", "a/y", null],
  ]);
});

test("writes during it are no difference, even before the rows that it has carried state from", async () => {
  const ddl = "CREATE TABLE busy (x DOUBLE, total DOUBLE DERIVED AS 'runningSum(v)' DEPENDS ON (v FROM x))";
  const { verify, write, settle } = await site("busy", ddl, { maxIntervals: 16 });
  await write("busy/a/x", upTo(100), upTo(100));
  await settle();
  let steps = 0;
  async function rewriteOnce() {
    if (++steps === 5) await write("busy/a/x", [0], [1000]).then(() => settle());
  }
  expect(await verify(rewriteOnce)).toEqual({ streams: 1, findings: [] });
  expect(steps).toBeGreaterThan(10);
  const { findings } = await verify(() => write("busy/a/x", [0], [steps++]));
  expect(findings.filter(([kind]) => kind !== "SKIPPED")).toEqual([]);
});

test("it reaches every component of a fleet, and the last chunk of a long stream", async () => {
  const ddl = "CREATE TABLE fleet (x DOUBLE, y DOUBLE, twice DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM x))";
  const { verify, engine, write, settle, run, where } = await site("fleet", ddl, { maxIntervals: 4 });
  await engine.writeSamples(upTo(300).map((i) => series(`fleet/m${i}/x`, [0], [i])));
  await write("fleet/m0/y", upTo(2400), upTo(2400));
  await settle();
  expect(await verify()).toEqual({ streams: 300, findings: [] });
  await run(sql`update chunks set data = substring(data for 3) where ${await where("m0/y")} and first_ms = 2396`);
  expect((await verify()).findings).toEqual([["DAMAGED", "m0/y", { from: 2396, to: 2400 }]]);
});
