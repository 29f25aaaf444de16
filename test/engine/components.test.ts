import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR, refused } from "../support/engine.ts";

const open = enginesOnOneDatabase();
const upTo = (count) => Array.from({ length: count }, (_, i) => i);
const copying = { newIds: [], idPrefix: "", idSuffix: "", withSamples: false };

async function place(engine, template, folders) {
  await engine.createComponents(template, Object.keys(folders));
  await engine.updateComponents(
    template,
    Object.entries(folders).map(([id, folder]) => ({ id, folder })),
  );
}

test("settings that are left out stay, and null restores the default", async () => {
  const { engine } = await open("CREATE TABLE named (v DOUBLE) WITH (TIMEZONE_ID = 'Asia/Tokyo')");
  const update = (...updates) => engine.updateComponents("named", updates);
  await engine.createComponents("named", ["a"]);
  expect(await update({ id: "a", name: "Boiler", zone: "Europe/Paris" }, { id: "a", folder: "/x/y/" })).toBe(1);
  for (const bad of [
    { zone: "Mars/Base" },
    { name: "" },
    { folder: "x" },
    { folder: "/x//y" },
    { folder: "/\0" },
    { folder: "/".padEnd(501, "x") },
  ]) {
    await refused(update({ id: "a", ...bad }), "BAD_VALUE");
  }
  await refused(update({ id: "a", name: "Lost" }, { id: "b" }), "NOT_FOUND");
  expect(await engine.findComponent("named", "a")).toMatchObject({
    name: "Boiler",
    folder: "/x/y",
    zone: "Europe/Paris",
  });
  await update({ id: "a", name: null, folder: null, zone: null });
  expect(await engine.findComponent("named", "a")).toMatchObject({ name: "a", folder: "/", zone: "Asia/Tokyo" });
});

test("a folder holds what is under it, not what begins like it", async () => {
  const { engine } = await open("CREATE TABLE filed (v DOUBLE)");
  await place(engine, "filed", { a: "/n_", b: "/n_/deep", c: "/n_ 2", d: "/n_0", e: "/no", f: "/N_" });
  const found = await engine.listComponents({ template: null, folder: "/n_", after: null, first: 10 });
  expect(found.map(({ id }) => id)).toEqual(["a", "b"]);
});

test("a new zone re-derives, unless it would move written intervals", async () => {
  const { engine, write, settled } = await open(`
    CREATE TABLE zoned (kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM,
      daily DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED AS 'k' DEPENDS ON (k FROM kwh));
    CREATE TABLE watcher (seen DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED AS 'd' DEPENDS ON (d FROM zoned['a'].daily))`);
  await engine.createComponents("watcher", ["w"]);
  await write("zoned/a/kwh", [22 * HOUR, 23 * HOUR, 24 * HOUR], [1, 2, 4]);
  expect(await settled("watcher/w/seen")).toEqual([
    [0, 3],
    [24 * HOUR, 4],
  ]);
  await refused(engine.updateComponents("zoned", [{ id: "a", zone: "Asia/Kathmandu" }]), "IN_USE");
  await engine.updateComponents("zoned", [{ id: "a", zone: "Europe/Paris" }]);
  expect(await settled("zoned/a/daily")).toEqual([
    [-HOUR, 1],
    [23 * HOUR, 6],
  ]);
  expect(await settled("watcher/w/seen")).toEqual([
    [0, 1],
    [24 * HOUR, 6],
  ]);
});

test("without AUTO_CREATE, a write needs its component", async () => {
  const { engine, write } = await open("CREATE TABLE strict (v DOUBLE) WITH (AUTO_CREATE = false)");
  await refused(write("strict/a/v", [1], [1]), "NOT_FOUND");
  expect(await engine.createComponents("strict", ["a"])).toBe(1);
  expect(await write("strict/a/v", [1], [1])).toEqual({ count: 1 });
});

test("a copy keeps links and points, takes samples if asked, and joins its target's total", async () => {
  const { engine, write, read, settled } = await open(
    `CREATE TABLE part (v DOUBLE, gain DOUBLE POINT, owner STRING REFERENCES whole, twice DOUBLE DERIVED AS '2 * v' DEPENDS ON (v FROM v));
    CREATE TABLE whole (total DOUBLE DERIVED AS 'v' DEPENDS ON (v VIA part(owner).v FAN SUM NO_FILL_FORWARD))`,
    { maxIntervals: 8 },
  );
  await engine.createComponents("whole", ["w"]);
  await write("part/a/v", upTo(30), upTo(30));
  await write("part/a/gain", [0], [5]);
  await write("part/a/owner", [0], ["w"]);
  await settled("whole/w/total");
  await engine.copyComponent({ template: "part", id: "a", newId: "bare", withSamples: false });
  await engine.copyComponent({ template: "part", id: "a", newId: "full", withSamples: true });
  await refused(engine.copyComponent({ template: "part", id: "a", newId: "full", withSamples: true }), "IN_USE");
  await refused(engine.copyComponent({ template: "part", id: "none", newId: "x", withSamples: true }), "NOT_FOUND");
  expect(await Promise.all(["v", "gain", "owner"].map((name) => read(`part/bare/${name}`)))).toEqual([
    [],
    [[0, 5]],
    [[0, "w"]],
  ]);
  const doubled = upTo(30).map((i) => [i, 2 * i]);
  expect([await settled("part/full/twice"), await read("whole/w/total")]).toEqual([doubled, doubled]);
  await write("part/full/v", [3], [99]);
  expect(await read("part/a/v")).toEqual(upTo(30).map((i) => [i, i]));
});

test("links inside a copied folder point at the copies", async () => {
  const { engine, write, page, settled } = await open(
    `CREATE TABLE site (rate DOUBLE);
    CREATE TABLE pump (v DOUBLE, byName STRING REFERENCES site, byNumber LONG REFERENCES site,
      cost DOUBLE DERIVED AS 'v * r' DEPENDS ON (v FROM v, r VIA byName.site.rate))`,
    { maxIntervals: 8 },
  );
  await place(engine, "site", { 1: "/plant", 2: "/elsewhere" });
  await place(engine, "pump", { p: "/plant/hall", 2: "/plant" });
  const uuidOf = async (id) => (await engine.findComponent("site", id)).uuid;
  const cycling = (...items) => upTo(19).map((i) => items[i % items.length]);
  await write("pump/p/byName", upTo(19), cycling("1", await uuidOf("1"), "2", null));
  await write("pump/p/byNumber", [0, 1], [1, 2]);
  await write("pump/p/v", upTo(3), [1, 1, 1]);
  await write("site/1/rate", [0], [10]);
  await write("site/2/rate", [0], [20]);

  const copy = (request) => engine.copyFolder({ ...copying, folder: "/plant", newFolder: "/plant/trial", ...request });
  await refused(copy({}), "IN_USE");
  await refused(copy({ idPrefix: "t-" }), "BAD_VALUE");
  await refused(copy({ idSuffix: "0", folder: "/void" }), "NOT_FOUND");
  await refused(copy({ idSuffix: "0", newIds: [{ template: "site", id: "2", newId: "3" }] }), "NOT_FOUND");
  await refused(copy({ idSuffix: "0", newIds: [{ template: "pump", id: "2", newId: "p0" }] }), "IN_USE");
  expect(await copy({ idPrefix: "t-", newIds: [{ template: "site", id: "1", newId: "7" }], withSamples: true })).toBe(
    3,
  );

  expect((await engine.findComponent("pump", "t-p")).folder).toBe("/plant/trial/hall");
  const targets = cycling("7", await uuidOf("7"), "2", null).filter(Boolean);
  expect((await page("pump/t-p/byName")).values).toEqual(targets);
  expect((await page("pump/t-p/byNumber")).values).toEqual([7, 2]);
  await write("site/7/rate", [0], [70]);
  expect(await settled("pump/t-p/cost")).toEqual([
    [0, 70],
    [1, 70],
    [2, 20],
  ]);
  expect(await settled("pump/p/cost")).toEqual([
    [0, 10],
    [1, 10],
    [2, 20],
  ]);
});

test("a folder's total follows moves and copies", async () => {
  const { engine, write, settled } = await open(`CREATE TABLE cell (v DOUBLE);
    CREATE TABLE pack (total DOUBLE DERIVED DEPENDS ON (v FROM cell[FOLDER '/pack'].v FAN SUM NO_FILL_FORWARD))`);
  await engine.createComponents("pack", ["p"]);
  await place(engine, "cell", { a: "/pack", b: "/spare" });
  await write("cell/a/v", [0], [1]);
  await write("cell/b/v", [0], [10]);
  expect(await settled("pack/p/total")).toEqual([[0, 1]]);
  await engine.copyFolder({ ...copying, folder: "/spare", newFolder: "/pack/new", idSuffix: "2", withSamples: true });
  expect(await settled("pack/p/total")).toEqual([[0, 11]]);
  await engine.updateComponents("cell", [{ id: "a", folder: null }]);
  expect(await settled("pack/p/total")).toEqual([[0, 10]]);
});
