import { sql } from "drizzle-orm";
import type { MigrationMeta } from "drizzle-orm/migrator";
import { expect, onTestFinished, test } from "vitest";
import { ChunkCache } from "../../api/engine/model/chunk-cache.ts";
import type { Context } from "../../api/engine/model/context.ts";
import { loadHeadTable, saveHeadTable } from "../../api/engine/storage/head-table.ts";
import { loadHeads, removeHeads, saveHeads } from "../../api/engine/storage/heads.ts";
import { Conflict, clearPackCache, forgetSeenPacks } from "../../api/engine/storage/packs.ts";
import { lostRace } from "../../api/engine/storage/races.ts";
import { StreamReader } from "../../api/engine/storage/reader.ts";
import { editTails } from "../../api/engine/storage/tails.ts";
import { forEachCell } from "../../api/engine/storage/typed-chunks.ts";
import { EMPTY_CATALOG } from "../../api/language/stored.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { HEAD, HEAD_CELLS } from "../../core-wasm/heads.ts";
import { exclusively, inCore, newBytes, newIndexes, scratch } from "../../core-wasm/host.ts";
import { CITUS_OBJECTS, PROBE } from "../../db/citus/snapshot.ts";
import { shippedMigrations } from "../../db/connection/migrate.ts";
import { openPostgres } from "../../db/connection/postgres.ts";
import { countByState } from "../../db/queries/backlog.ts";
import { countSamples, emptyHead, type Head } from "../../db/queries/heads.ts";
import { countNotices } from "../../db/queries/notices.ts";
import { createDatabase } from "../../load-tests/bench/scratch-database.ts";
import { freshDatabase, freshStorage, TEST_DATABASE_URL, WORKERS } from "../support/database.ts";
import { allHeads } from "../support/heads.ts";
import { listOf, seeded } from "../support/random.ts";

const RUN = { at: 1.7e12, durationMs: 0.25, rows: 3 };
const NOTES = [
  [null, null],
  [{ lastRun: RUN }, null],
  [{ rows: { from: -5, to: 9 }, reach: 8.5, clocked: { from: 1, to: 2 }, lastRun: RUN }, null],
  [{ waiting: true, lastRun: RUN }, "WAITING"],
  [{}, null],
  [{ clocked: { from: 2, to: 2 }, lastRun: RUN }, null],
  [{ rows: { from: 1, to: 2 }, error: 'a "\0\ud800" \\u1234', lastRun: RUN }, "FAILED"],
  [[{ end: "last", time: 1 }], "STRAY"],
] as const;

function randomHead(random: (below: number) => number, component: number, column: number): Head {
  const [progress, state] = NOTES[random(NOTES.length)];
  const time = () => [Infinity, -Infinity, -0, 0, random(1e6) - 500, 2.5e14, 0.1][random(7)];
  return {
    ...emptyHead({ component, column }),
    ...{ stamp: random(2 ** 30) * 2 ** 17, count: random(3), first: time(), last: time(), tailFrom: time() },
    tail: random(3) ? Buffer.from(listOf(1 + random(300), () => random(256))) : null,
    modifiedAt: time(),
    progress: progress && JSON.stringify(progress),
    state,
  };
}

const inOrder = (heads: Iterable<Head>) => [...heads].sort((a, b) => a.column - b.column || a.component - b.component);

async function expectStored(tx, heads: Head[]) {
  expect(await allHeads(tx)).toEqual(heads);
  const states = Object.fromEntries((await countByState(tx)).map(({ state, count }) => [state, count]));
  for (const state of ["WAITING", "FAILED", "STRAY"]) {
    expect(states[state] ?? 0).toBe(heads.filter((head) => head.state === state).length);
  }
  const sources = [
    { column: 1, kind: "failed" },
    { column: 2, kind: "hidden", hidden: -64 },
  ] as const;
  const filled = heads.filter(({ column, count }) => column === -64 && count > 0);
  const failed = heads.filter(({ column, state }) => column === 1 && state === "FAILED");
  expect(await countNotices(tx, sources)).toEqual([failed.length, filled.length]);
  const samples = filled.reduce((sum, { count }) => sum + count, 0);
  expect(await countSamples(tx, [-64])).toEqual({ components: filled.length, samples });
}

async function openDatabase() {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  const cache = new ChunkCache();
  const sizes = { step: 100, chunk: 20, tail: 8 };
  const inContext = <T>(work: (context: Context) => Promise<T>) =>
    database.transaction("", (tx) =>
      exclusively(() => work({ tx, cache, sizes, now: 7, catalog: EMPTY_CATALOG } as Context)),
    );
  return { inContext, cache };
}

test("heads that are saved, as objects or in tables, removed and rolled back equal a Map", async () => {
  const { inContext } = await openDatabase();
  const random = seeded(1);
  let committed = new Map<string, Head>();
  for (let round = 0; round < 40; round++) {
    const model = new Map(committed);
    const isRolledBack = random(4) === 0;
    const work = inContext(async (context) => {
      const column = [1, -64][random(2)];
      const some = () => listOf(100, (i) => i + 1).filter(() => random(5) === 0);
      const next = (component: number) => {
        const version = model.get(`${column} ${component}`)?.version ?? 0;
        const head = { ...randomHead(random, component, column), version };
        model.set(`${column} ${component}`, { ...head, version: version + 1 });
        return head;
      };
      const inTable = some();
      const table = (await loadHeadTable(context, column, Float64Array.from(inTable)))();
      const others = some().filter((component) => !inTable.includes(component));
      const saving = [saveHeads(context.tx, others.map(next).reverse())];
      for (const [i, component] of inTable.entries()) if (random(2)) scratch(() => table.put(i, next(component)));
      scratch(() => newBytes(100_000).fill(0xff));
      if (random(3) === 0) forgetSeenPacks(context.tx);
      saving.push(saveHeadTable(context, table));
      const gone = random(3) === 0 ? listOf(40, (i) => ({ component: 30 + i, column })) : [];
      for (const { component } of gone) model.delete(`${column} ${component}`);
      await Promise.all([...saving, removeHeads(context.tx, gone)]);
      if (isRolledBack) throw new Error("rolled back");
      committed = model;
    });
    await (isRolledBack ? expect(work).rejects.toThrow("rolled back") : work);
    if (random(4) === 0) clearPackCache();
    await inContext(({ tx }) => expectStored(tx, inOrder(committed.values())));
  }
});

test("a head or a pack that has changed since it was read is a conflict, and a damaged pack is refused", async () => {
  const { inContext } = await openDatabase();
  const head = emptyHead({ component: 1, column: 1 });
  await inContext(({ tx }) => saveHeads(tx, [head]));
  await expect(inContext(({ tx }) => saveHeads(tx, [head]))).rejects.toThrow(Conflict);
  const overtaken = inContext(async ({ tx }) => {
    const heads = await loadHeads(tx, [head]);
    await tx.execute(sql`update head_packs set version = version + 1`);
    await saveHeads(tx, heads);
  });
  await expect(overtaken).rejects.toSatisfy(lostRace);
  for (const harm of [0, 2, 8, 10, 12]
    .map((at) => `set_byte(data, ${at}, get_byte(data, ${at}) # 2)`)
    .concat("data || 'x'")) {
    const read = inContext(async ({ tx }) => {
      await tx.execute(sql.raw(`update head_packs set stamp = 1, data = ${harm}`));
      clearPackCache();
      await loadHeads(tx, [head]);
    });
    await expect(read).rejects.toThrow(/are damaged/);
  }
});

/** On Citus, with its workers. */
async function blankStorage() {
  if (WORKERS.length === 0) return freshStorage({ blank: true });
  const { url, remove } = await createDatabase(TEST_DATABASE_URL, WORKERS);
  return { open: (migrations?: MigrationMeta[]) => openPostgres(url, migrations), remove };
}

test("the migration packs every head as it was", async () => {
  const storage = await blankStorage();
  onTestFinished(storage.remove);
  const random = seeded(2);
  const components = listOf(200, (i) => i + 1).filter(() => random(3));
  const heads = [-64, 1].flatMap((column) =>
    components.map((key) => ({ ...randomHead(random, key, column), version: 3 })),
  );
  const migrations = shippedMigrations();
  const packing = migrations.findIndex((migration) => migration.sql.join().includes("head_packs"));
  const old = await storage.open(migrations.slice(0, packing));
  const time = (value: number) => sql`${Object.is(value, -0) ? "-0" : String(value)}::text::float8`;
  await old.transaction("", async (tx) => {
    for (const h of heads) {
      await tx.execute(sql`insert into heads (component, column_id, version, stamp, count, first_ms, last_ms,
        tail_from_ms, tail, modified_ms, progress, state) values (${h.component}, ${h.column}, 3, ${h.stamp}, ${h.count},
        ${time(h.first)}, ${time(h.last)}, ${time(h.tailFrom)}, ${h.tail}, ${time(h.modifiedAt)}, ${h.progress}, ${h.state})`);
    }
  });
  if (WORKERS.length > 0) {
    await old.transaction("", async (tx) => {
      const steps = [
        "set local citus.multi_shard_modify_mode = 'sequential'",
        ...CITUS_OBJECTS.split(/;(?=\s+create)/),
        `select create_distributed_table('${PROBE}', 'component', shard_count => 4)`,
        ...["heads", "chunks"].map(
          (table) => `select create_distributed_table('${table}', 'component', colocate_with => '${PROBE}')`,
        ),
      ];
      for (const step of steps) await tx.execute(sql.raw(step));
    });
  }
  await old.close();
  const database = await storage.open();
  onTestFinished(() => database.close());
  await database.transaction("", async (tx) => {
    await expectStored(tx, heads);
    if (WORKERS.length > 0)
      expect(await tx.execute(sql`select from pg_dist_shard where logicalrelid = 'head_packs'::regclass`)).toHaveLength(
        4,
      );
    const open = await loadHeadTable({ tx } as Context, 1, Float64Array.from(components));
    const reaches = scratch(() => [...open().cells].filter((_, i) => i % HEAD_CELLS === HEAD.reach));
    expect(reaches).toEqual(
      heads.slice(components.length).map((h) => JSON.parse(h.progress ?? "{}").reach ?? -Infinity),
    );
  });
});

test("random edits of many tails equal a Map, and spill at different times into full chunks", async () => {
  const { inContext, cache } = await openDatabase();
  const random = seeded(3);
  const components = Float64Array.from(listOf(50, (i) => i + 20));
  const models = listOf(50, () => new Map<number, number>());
  const indexes = (list: number[]) => {
    const column = newIndexes(list.length);
    column.set(list);
    return column;
  };
  for (let round = 0; round < 80; round++) {
    if (random(3) === 0) cache.clear();
    await inContext(async (context) => {
      const table = (await loadHeadTable(context, 1, components))();
      const edits = models.map((_, i) => {
        const isAppend = i < 25 || random(2) === 0;
        const times = isAppend ? [round * 10] : listOf(random(4), (k) => (round - 3 + k) * 10);
        const values = times.map(() => (!isAppend && random(4) === 0 ? -Infinity : random(4) / 10));
        return {
          times,
          values,
          isAppend,
          cleared: isAppend || random(2) ? [0, 0] : [(round - random(9)) * 10, Infinity],
        };
      });
      const changed = scratch(() => [
        ...editTails(context, table, {
          type: "DOUBLE",
          streams: indexes(listOf(50, (i) => i)),
          offsets: indexes(listOf(51, (i) => edits.slice(0, i).reduce((sum, { times }) => sum + times.length, 0))),
          times: inCore(edits.flatMap(({ times }) => times)),
          values: inCore(edits.flatMap(({ values }) => values)),
          cleared: inCore(edits.flatMap(({ cleared }) => cleared)),
        }),
      ]);
      expect([...table.spills.keys()].filter((i) => i < 25).length, "of those in step").toBeLessThan(20);
      await saveHeadTable(context, table);
      edits.forEach(({ times, values, cleared, isAppend }, i) => {
        const [model, before] = [models[i], new Map(models[i])];
        if (isAppend) expect(changed[2 * i]).not.toBeNaN();
        if (Number.isNaN(changed[2 * i])) return;
        for (const time of before.keys()) if (time >= cleared[0] && time < cleared[1]) model.delete(time);
        for (const [k, time] of times.entries())
          values[k] === -Infinity ? model.delete(time) : model.set(time, values[k]);
        const differing = [...before.keys(), ...model.keys()].filter((time) => before.get(time) !== model.get(time));
        expect(changed.slice(2 * i, 2 * i + 2)).toEqual([Math.min(...differing), Math.max(...differing) + 1]);
      });
    });
    if (round % 8 !== 7) continue;
    await inContext(async (context) => {
      for (const [i, head] of (await allHeads(context.tx)).entries()) {
        const expected = [...models[i]].sort((a, b) => a[0] - b[0]);
        const chunks: [number, unknown][][] = [];
        for await (const chunk of new StreamReader(context, head).chunksIn(ALL_TIME)) {
          chunks.push([]);
          forEachCell(chunk, ALL_TIME, (time, cell) => chunks.at(-1)?.push([time, cell]));
        }
        expect(chunks.flat()).toEqual(expected);
        expect(chunks.slice(0, -2).filter(({ length }) => length !== 20)).toEqual([]);
        const [first, last] = [expected[0]?.[0] ?? Infinity, expected.at(-1)?.[0] ?? -Infinity];
        expect(head).toMatchObject({ count: expected.length, first, last, modifiedAt: 7 });
      }
    });
  }
});
