import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import type { Stream } from "../../api/engine/model/nouns.ts";
import type { Database } from "../../db/connection/database.ts";
import { select } from "../../db/queries/statements.ts";
import { enginesOnOneDatabase } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";

const open = enginesOnOneDatabase();

const VALUES = {
  DOUBLE: (n: number) => n / 7,
  STRING: (n: number) => `text ${n % 9}`,
  BOOLEAN: (n: number) => n % 2 === 0,
  LONG: (n: number) => (n % 5 === 0 ? String(2n ** 60n + BigInt(n)) : n),
};
type Type = keyof typeof VALUES;

test.each([
  ["DOUBLE", 2],
  ["DOUBLE", 9],
  ["STRING", 5],
  ["LONG", 16],
  ["mixed", 6],
])("random edits of %s samples in chunks of %i equal a Map", async (kind, maxIntervals) => {
  const table = `edits_${kind}_${maxIntervals}`;
  const path = `${table}/a/v`;
  let type = (kind === "mixed" ? "DOUBLE" : kind) as Type;
  const { engine, write, remove, read, page } = await open(`CREATE TABLE ${table} (v ${type})`, { maxIntervals });
  const random = seeded(maxIntervals);
  const model = new Map<number, unknown>();
  let [low, high] = [0, 0];
  const anyTime = () => low + random(high - low + 1);

  async function put(times: number[], nullsInTen = 0) {
    const values = times.map(() => (random(10) < nullsInTen ? null : VALUES[type](random(1000))));
    await write(path, times, values);
    for (const [i, time] of times.entries()) values[i] === null ? model.delete(time) : model.set(time, values[i]);
  }
  async function clear(from: number, to: number) {
    const doomed = [...model.keys()].filter((time) => time >= from && time < to);
    expect(await remove(path, { from, to })).toBe(doomed.length);
    for (const time of doomed) model.delete(time);
  }
  const append = (count: number) => put(listOf(count, () => (high += 1 + random(3))));
  const edits = [
    () => append(1),
    () => append(1 + random(40)),
    () => put(listOf(1 + random(20), () => (low -= 1 + random(3)))),
    () => put(listOf(1 + random(8), anyTime), 3),
    () => put([...listOf(30, anyTime), low, high, ++high], 5),
    (from = anyTime()) => clear(from, from + random(60)),
    () => (random(2) ? clear(-Infinity, low + random(40)) : clear(high - random(40), Infinity)),
  ];
  /** Types that do not promote are read window by window. */
  async function stored() {
    const windows = await page(path).then(
      () => [{ from: -Infinity, to: Infinity }],
      (error) =>
        error.details.windows.map(({ from, to }: Record<"from" | "to", string>) => ({
          from: Date.parse(from),
          to: Date.parse(to),
        })),
    );
    const samples = [];
    for (const window of windows) samples.push(...(await read(path, window)));
    return samples;
  }

  await append(100);
  for (let step = 1; step <= 40; step++) {
    if (kind === "mixed" && step % 4 === 1) {
      type = (["STRING", "BOOLEAN", "DOUBLE"] as const)[step % 3] as Type;
      await engine.applyDdl(`ALTER TABLE ${table} ALTER COLUMN v ${type}`);
    }
    await edits[random(edits.length)]?.();
    if (kind !== "mixed" || step % 10 === 0) expect(await stored()).toEqual([...model].sort(([a], [b]) => a - b));
  }
  await clear(-Infinity, Infinity);
  expect(await read(path)).toEqual([]);
});

const ofStream = ({ component, column }: Stream) => sql`component = ${component.key} and column_id = ${column.id}`;

/** Each chunk's first time, with the transaction that wrote it. */
const chunksOf = (database: Database, stream: Stream) =>
  database.transaction("", (tx) =>
    select<{ first: number; writer: string }>(
      tx,
      sql`select first_ms as first, xmin::text as writer from chunks where ${ofStream(stream)} order by 1`,
    ),
  );

test("an edit rewrites only the chunks that it touches, in the stream and in its dependent", async () => {
  const { database, find, write, settle, read } = await open(
    "CREATE TABLE touched (v DOUBLE, twice DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM v))",
    { maxIntervals: 100 },
  );
  const times = listOf(3000, (i) => i);
  await write("touched/a/v", times, times);
  await settle();
  const streams = [await find("touched/a/v"), await find("touched/a/twice")];
  const snapshot = async () => (await Promise.all(streams.map((stream) => chunksOf(database, stream)))).flat();
  async function rewrittenBy(at: number[], values: number[]) {
    const writers = new Set((await snapshot()).map(({ writer }) => writer));
    await write("touched/a/v", at, values);
    await settle();
    return (await snapshot()).filter(({ writer }) => !writers.has(writer)).map(({ first }) => first);
  }
  expect(await rewrittenBy([250, 2750], [-1, -2])).toEqual([200, 2700, 200, 2700]);
  expect(await rewrittenBy([250, 1000], [-1, 1000])).toEqual([]);
  expect(await rewrittenBy([3000], [1])).toEqual([]);
  expect(await read("touched/a/twice", { from: 250, to: 251 })).toEqual([[250, -2]]);
});

async function withDamagedChunk(table: string, column: string) {
  const opened = await open(`CREATE TABLE ${table} (v DOUBLE, copy DOUBLE DERIVED DEPENDS ON (v FROM v))`, {
    maxIntervals: 10,
  });
  const times = listOf(50, (i) => i);
  for (const id of ["bad", "good"]) await opened.write(`${table}/${id}/v`, times, times);
  await opened.settle();
  const stream = await opened.find(`${table}/bad/${column}`);
  await opened.database.transaction("", async (tx) => {
    await tx.execute(sql`update chunks set data = set_byte(data, length(data) - 1, get_byte(data, length(data) - 1) # 1)
      where ${ofStream(stream)} and first_ms = 20`);
  });
  // The engine that wrote the chunk still has a sound copy in its cache.
  await opened.engine.close();
  return open("", { maxIntervals: 10 });
}

test("a damaged chunk gives an error, and holds up no other stream", async () => {
  const { engine, write, read, settled, status } = await withDamagedChunk("damaged", "v");
  await expect(read("damaged/bad/v")).rejects.toThrow(/checksum|damaged/i);
  expect(await read("damaged/bad/v", { from: 0, to: 10 })).toHaveLength(10);
  const writes = await Promise.allSettled([write("damaged/bad/v", [25], [0]), write("damaged/good/v", [25], [0])]);
  expect(writes.map((each) => each.status)).toEqual(["rejected", "fulfilled"]);

  await engine.applyDdl("ALTER TABLE damaged ALTER COLUMN copy DOUBLE DERIVED AS 'v + 1' DEPENDS ON (v FROM v)");
  expect(await settled("damaged/good/copy")).toEqual(listOf(50, (i) => [i, i === 25 ? 1 : i + 1]));
  expect(await status("damaged/good/copy")).toMatchObject({ state: "UP_TO_DATE" });
  expect(await status("damaged/bad/copy")).toMatchObject({
    state: "FAILED",
    error: expect.stringMatching(/checksum|damaged/i),
  });
});
