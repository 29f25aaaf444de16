import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { referencesOf } from "../../api/engine/storage/reference-lookup.ts";
import { enginesOnOneDatabase, HOUR, NOW, refused } from "../support/engine.ts";

const open = enginesOnOneDatabase();

test("a look-up reads the latest load not after its time, and no older one", async () => {
  const { engine, database } = await open("");
  await engine.loadReference("rates", 20, { a: 3, c: null });
  await engine.loadReference("rates", -10, { a: 1, b: { deep: [true] } });
  await engine.loadReference("other", 20, {});
  await database.transaction("", async (tx) => {
    const references = referencesOf({ tx });
    const lookUp = () => references.lookUp("rates", Float64Array.of(-11, -10, 19, 20, 20, 99, 0), [..."aabbcaa"]);
    const expected = [undefined, 1, { deep: [true] }, null, null, 3, 1];
    expect([await lookUp(), await lookUp()]).toStrictEqual([expected, expected]);
    expect(await references.loadTimes(["other", "rates", "none"])).toEqual([-10, 20]);
  });
  expect(await engine.lookUpReference("rates", ["a"], -11)).toBeNull();
  expect(await engine.lookUpReference("rates", ["a", "b"], null)).toEqual([3, null]);
  expect(await engine.lookUpReference("other", ["a"], 20)).toEqual([null]);
});

test("a key is any text", async () => {
  const { engine } = await open("");
  const odd = ["__proto__", "", "a\0b", "\ud800", "\ud801", "\ufffd", '"\\', "k".repeat(100_000)];
  const keys = [...odd, ...Array.from({ length: 20_000 }, (_, i) => `key ${i}`)];
  expect(await engine.loadReference("odd", 0, Object.fromEntries(keys.map((key, i) => [key, i])))).toBe(keys.length);
  const absent = ["constructor", "toString", "a", "k".repeat(99_999)];
  expect(await engine.lookUpReference("odd", [...keys, ...absent], 0)).toEqual([
    ...keys.keys(),
    null,
    null,
    null,
    null,
  ]);
});

test("replacing, deleting and being refused leave nothing behind", async () => {
  const { engine, database } = await open("");
  const buckets = () =>
    database.transaction("", async (tx) => [...(await tx.execute(sql`select count(*) from reference_buckets`))]);
  const loads = () => engine.listReferenceLoads({ map: "brief", after: null, first: 10 });
  const before = await buckets();
  await Promise.all([1, 2, 3].map((a) => engine.loadReference("brief", 5, { a })));
  await engine.loadReference("brief", 5, { b: 2, c: 3 });
  for (const bad of [[1], "text", null, { a: 1, b: Infinity }])
    await refused(engine.loadReference("brief", 5, bad), "BAD_VALUE");
  for (const name of ["", "a\0"]) await refused(engine.loadReference(name, 5, {}), "BAD_VALUE");
  expect(await loads()).toMatchObject([{ map: "brief", effectiveAt: 5, count: 2, loadedAt: NOW }]);
  expect(await engine.lookUpReference("brief", ["a", "b"], 5)).toEqual([null, 2]);
  expect(await engine.deleteReference("brief", 5)).toBe(2);
  await refused(engine.deleteReference("brief", 5), "NOT_FOUND");
  expect([await loads(), await buckets()]).toEqual([[], before]);
});

test("a load in the past, and its deletion, repair the rows that it covers", async () => {
  const { engine, write, settled } = await open(`CREATE TABLE priced (kwh DOUBLE INTERVAL BASE_CYCLE 'hour',
    cost DOUBLE DERIVED AS 'k * lookup("price", "unit")' DEPENDS ON (k FROM kwh),
    lagged DOUBLE DERIVED AS 'k * lookup("price", "unit", SAMPLE_TIME - 7200000)' DEPENDS ON (k FROM kwh))`);
  const values = async (stream) => (await settled(`priced/a/${stream}`)).map(([, value]) => value);
  await engine.loadReference("price", -9 * HOUR, { unit: 1 });
  await engine.loadReference("price", 3 * HOUR, { unit: 3 });
  await write(
    "priced/a/kwh",
    [0, 1, 2, 3, 4].map((hour) => hour * HOUR),
    [1, 1, 1, 1, 1],
  );
  expect(await values("cost")).toEqual([1, 1, 1, 3, 3]);
  await engine.loadReference("price", 2 * HOUR - 1, { unit: 2 });
  expect([await values("cost"), await values("lagged")]).toEqual([
    [1, 2, 2, 3, 3],
    [1, 1, 1, 1, 2],
  ]);
  await engine.deleteReference("price", 3 * HOUR);
  expect(await values("cost")).toEqual([1, 2, 2, 2, 2]);
});
