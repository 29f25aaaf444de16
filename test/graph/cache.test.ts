// The caches of components and links give what the tables give, in every snapshot, whatever other transactions do.
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { componentsWithIds, componentsWithKeys } from "../../api/engine/graph/directory.ts";
import { targetsAlong } from "../../api/engine/graph/targets.ts";
import type { Context } from "../../api/engine/model/context.ts";
import { transactOn } from "../../api/engine/storage/transact.ts";
import { createComponents, deleteComponents } from "../../api/engine/write/components.ts";
import { applyDdl } from "../../api/language/apply.ts";
import { ALL_TIME, clip, normalize } from "../../api/time/ranges.ts";
import { READING, RESTRUCTURING, WRITING } from "../../db/connection/openings.ts";
import { insertLinkRows, takeLinkRows } from "../../db/queries/links.ts";
import { freshDatabase, freshStorage, TEST_DATABASE_URL } from "../support/database.ts";
import { NOW, series } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";
import { OPTIONS, rowsReadBy } from "./scene.ts";

const DDL = `CREATE TABLE site (v DOUBLE); CREATE TABLE depot (v DOUBLE);
  CREATE TABLE meter (site STRING REFERENCES site OPTIONAL, parent STRING REFERENCES meter OPTIONAL)`;

/** Two servers on one database. The embedded one has only one, and runs one transaction at a time. */
async function twoServers() {
  const storage = await freshStorage();
  const databases = TEST_DATABASE_URL ? [await storage.open(), await storage.open()] : [await storage.open()];
  const servers = await Promise.all(
    databases.map(async (database) => ({
      engine: await openEngine(database, OPTIONS),
      transact: transactOn(database, OPTIONS, () => {}),
    })),
  );
  onTestFinished(async () => {
    for (const { engine } of servers) await engine.close();
    for (const database of databases) await database.close();
    await storage.remove();
  });
  await servers[0].engine.applyDdl(DDL);
  return [servers[0], servers.at(-1)];
}

function hopsOf({ templates }: Context["catalog"]) {
  const meter = templates.get("meter");
  const [site, parent] = [meter.columns.get("site"), meter.columns.get("parent")];
  const [forward, reverse] = ["forward", "reverse"].map((kind) => (link) => ({ kind, link }));
  return [
    [meter, [forward(site)]],
    [site.references, [reverse(site)]],
    [meter, [forward(parent), forward(site)]],
    [meter, [reverse(parent)]],
    [site.references, [reverse(site), forward(parent)]],
    [meter, [{ kind: "all", template: meter, folder: "/a" }, forward(site)]],
    [meter, [{ kind: "fixed", template: site.references, component: "c1" }]],
  ];
}

function stepsIn(components, links, hop, key: number) {
  const named = (template, name) =>
    components.filter((c) => c.template === template.id && [c.id, c.uuid].includes(name));
  if (hop.kind === "fixed") return named(hop.template, hop.component).map((far) => ({ far, ...ALL_TIME }));
  if (hop.kind === "all") {
    return components
      .filter((c) => c.template === hop.template.id && c.folder === hop.folder)
      .map((far) => ({ far, ...ALL_TIME }));
  }
  return links
    .filter(({ column_id }) => column_id === hop.link.id)
    .flatMap(({ component, target, from_ms: from, to_ms: to }) =>
      named(hop.link.references, target).flatMap((far) => {
        if (hop.kind === "forward") return component === key ? [{ far, from, to }] : [];
        return far.key === key ? [{ far: components.find((c) => c.key === component), from, to }] : [];
      }),
    );
}

/** Asks about some of the components, so that the cache is partly filled. */
async function compare(context: Context, random: (limit: number) => number) {
  const components = await context.tx.execute(sql`select * from components order by key`);
  const links = await context.tx.execute(sql`select * from links`);
  for (const [template, path] of hopsOf(context.catalog)) {
    const own = components.filter((row) => row.template === template.id);
    const keys = Float64Array.from(
      own.filter(() => random(3) > 0),
      ({ key }) => key,
    );
    const from = random(10);
    const range = [ALL_TIME, { from, to: Infinity }, { from, to: from + 1 + random(5) }][random(3)];
    const { offsets, components: reached, zones, spanOffsets, spans } = await targetsAlong(context, path, keys, range);
    for (const [i, key] of keys.entries()) {
      let stops = [{ far: { key }, ...range }];
      for (const hop of path) {
        stops = stops.flatMap((stop) =>
          stepsIn(components, links, hop, stop.far.key).flatMap((step) =>
            clip([stop], step).map((held) => ({ ...held, far: step.far })),
          ),
        );
      }
      const expected = components.flatMap((row) => {
        const held = normalize(stops.filter(({ far }) => far === row));
        return held.length > 0 ? [[row.key, row.zone, held.flatMap(({ from, to }) => [from, to])]] : [];
      });
      const found = listOf(offsets[i + 1] - offsets[i], (k) => offsets[i] + k).map((at) => [
        reached[at],
        zones?.[at] ?? null,
        [...spans.subarray(2 * spanOffsets[at], 2 * spanOffsets[at + 1])],
      ]);
      expect(found).toEqual(expected);
    }
    const ids = listOf(6, () => `c${random(8)}`);
    const byId = await componentsWithIds(context, template, ids);
    const rows = ids.map((id) => own.find((row) => row.id === id));
    expect(ids.map((_, i) => [byId.keys[i], byId.zones?.[i] ?? null])).toEqual(
      rows.map((row) => [row?.key ?? 0, row?.zone ?? null]),
    );
    const byKey = await componentsWithKeys(context, template, Float64Array.from(listOf(400, (i) => i + 1)));
    expect(byKey.ids.map((id, i) => [byKey.keys[i], id, byKey.zones?.[i] ?? null])).toEqual(
      own.map(({ key, id, zone }) => [key, id, zone]),
    );
  }
}

class Undone extends Error {}

test.each([1, 2])(
  "the caches follow random changes from two servers, with rollbacks and old snapshots: seed %i",
  async (seed) => {
    const servers = await twoServers();
    const random = seeded(seed);
    const pick = (items) => items[random(items.length)];
    const anyId = () => `c${random(8)}`;
    const check = (context: Context) => compare(context, random);

    async function move({ engine }) {
      const [link, template] = pick([
        ["site", "site"],
        ["parent", "meter"],
      ]);
      const id = anyId();
      const name = random(3) === 0 ? (await engine.findComponent(template, id))?.uuid : id;
      await engine.writeSamples([
        series(`meter/${anyId()}/${link}`, [random(12)], [random(6) === 0 ? null : (name ?? id)]),
      ]);
    }
    async function update({ engine }) {
      const [template, id] = [pick(["site", "meter"]), anyId()];
      await engine.createComponents(template, [id]);
      await engine.updateComponents(template, [
        { id, zone: pick([null, "Asia/Tokyo", "Europe/Oslo"]), folder: pick(["/a", "/b"]) },
      ]);
    }
    /** Its own changes show within it, and nowhere after it. */
    const rolledBack = ({ transact }) =>
      transact(pick([WRITING, RESTRUCTURING]), async (context) => {
        await check(context);
        const { keys } = await componentsWithIds(context, context.catalog.templates.get("meter"), [anyId()]);
        const row = {
          component: keys[0],
          column: hopsOf(context.catalog)[0][1][0].link.id,
          ...ALL_TIME,
          target: anyId(),
        };
        if (keys[0] && random(2)) await takeLinkRows(context.tx, [row]).then(() => insertLinkRows(context.tx, [row]));
        else await pick([createComponents, deleteComponents])(context, pick(["site", "meter"]), [anyId()]);
        await check(context);
        throw new Undone();
      }).catch((error) => (error instanceof Undone ? null : Promise.reject(error)));
    const previewed = ({ transact }) =>
      transact(READING, (context) => {
        const unsaved = "ALTER TABLE meter ALTER COLUMN site STRING REFERENCES depot OPTIONAL";
        return check({ ...context, catalog: applyDdl(context.catalog, unsaved, NOW).catalog });
      });
    const create = ({ engine }) => engine.createComponents(pick(["site", "meter", "depot"]), [anyId()]);
    const remove = ({ engine }) => engine.deleteComponents(pick(["site", "meter"]), [anyId()]);
    const change = () => pick([move, move, move, move, create, remove, update, rolledBack, previewed])(pick(servers));
    const changeAndCheck = () => change().then(() => pick(servers).transact(READING, check));

    for (let step = 0; step < 70; step++) {
      // More than the log keeps, unseen by either cache.
      if (step === 50) for (let i = 0; i < 100; i++) await move(servers[0]);
      if (!TEST_DATABASE_URL || random(3) > 0) await changeAndCheck();
      else {
        await pick(servers).transact(READING, async (old) => {
          // The cache moves on, or is being filled, while the old snapshot asks.
          if (random(2)) await changeAndCheck();
          await Promise.all([compare(old, seeded(step)), Promise.all(servers.map(move)).then(changeAndCheck)]);
          await check(old);
        });
      }
    }
    const [{ count }] = await servers[0].transact(READING, ({ tx }) => tx.execute(sql`select count(*) from graph_log`));
    expect(count).toBeLessThan(140);
  },
);

test("a warm question costs no statement, and one move or one new meter leaves the others warm", async () => {
  const [{ engine, transact }, other] = await twoServers();
  await engine.createComponents("site", ["s0", "s1"]);
  await engine.writeSamples(listOf(200, (i) => series(`meter/m${i}/site`, [0], [`s${i % 2}`])));
  const rowsRead = (count: number) =>
    transact(READING, async (context) => {
      const counts = rowsReadBy(context);
      const [meter, path] = hopsOf(context.catalog)[0];
      const { keys } = await componentsWithIds(
        context,
        meter,
        listOf(count, (i) => `m${i}`),
      );
      await targetsAlong(context, path, keys.toSorted());
      return counts;
    });
  expect(await rowsRead(1)).toEqual([1, 1, 1]);
  expect(await rowsRead(200)).toEqual([199, 199, 1]);
  expect(await rowsRead(200)).toEqual([]);
  await other.engine.writeSamples([series("meter/m7/site", [5], ["s0"])]);
  expect(await rowsRead(200)).toEqual([2]);
  await other.engine.writeSamples([series("meter/m200/site", [0], ["s0"])]);
  expect(await rowsRead(201)).toEqual([1, 1]);
});

test("a database that is replaced by another with the same keys leaves nothing behind in the cache", async () => {
  const databases = [];
  for (const target of ["s0", "s1"]) {
    const { database, drop } = await freshDatabase();
    onTestFinished(drop);
    const engine = await openEngine(database, OPTIONS);
    await engine.applyDdl(DDL);
    await engine.createComponents("site", ["s0", "s1"]);
    await engine.writeSamples([series("meter/m/site", [0], [target])]);
    await engine.close();
    databases.push(database);
  }
  const replaceable = { ...databases[0] };
  const transact = transactOn(replaceable, OPTIONS, () => {});
  for (const at of [0, 1, 0]) {
    Object.assign(replaceable, databases[at]);
    const { components } = await transact(READING, (context) =>
      targetsAlong(context, hopsOf(context.catalog)[0][1], Float64Array.of(3)),
    );
    expect([...components]).toEqual([at + 1]);
  }
});

test("a link that keeps moving does not read its history again", async () => {
  const [{ engine, transact }] = await twoServers();
  await engine.createComponents("site", ["s0", "s1"]);
  const move = (id: string, times: number[]) =>
    engine.writeSamples([
      series(
        `meter/${id}/site`,
        times,
        times.map((time) => `s${time % 2}`),
      ),
    ]);
  await move(
    "restless",
    listOf(12_000, (i) => i),
  );
  await move("calm", [0, 1]);
  // Enough for the room of what was dropped to be freed several times.
  for (let time = 12_000; time < 12_012; time++) {
    await move("restless", [time]);
    await transact(READING, async (context) => {
      const counts = rowsReadBy(context);
      const { spans } = await targetsAlong(context, hopsOf(context.catalog)[0][1], Float64Array.of(3, 4));
      if (time > 12_000) expect(counts).toEqual([2]);
      const starts = listOf(time + 1, (i) => i).sort((a, b) => (a % 2) - (b % 2));
      const restless = starts.flatMap((start) => [start, start === time ? Infinity : start + 1]);
      expect(spans.join()).toBe([...restless, 0, 1, 1, Infinity].join());
    });
  }
});
