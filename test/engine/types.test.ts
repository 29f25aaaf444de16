import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR, NOW, refused, series } from "../support/engine.ts";
import { refOf } from "../support/server.ts";

const open = enginesOnOneDatabase();
const upTo = (count) => Array.from({ length: count }, (_, i) => i);
const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

test("a DATETIME takes text or a number, and reads as RFC 3339", async () => {
  const { write, page } = await open("CREATE TABLE stamped (at DATETIME)");
  await write("stamped/a/at", [1, 2, 3], ["2025-06-01T10:30:00+01:00", -1, "0001-01-01T00:00:00Z"]);
  expect((await page("stamped/a/at")).values).toEqual([
    "2025-06-01T09:30:00Z",
    "1969-12-31T23:59:59.999Z",
    "0001-01-01T00:00:00Z",
  ]);
  for (const bad of ["2025-06-01", "2025-02-30T00:00:00Z", 0.5, 1e15, true]) {
    await refused(write("stamped/a/at", [4], [bad]), "BAD_VALUE");
  }
});

test("JSON reads back exactly, through edits and across chunks", async () => {
  const { write, page } = await open("CREATE TABLE documents (j JSON)", { maxIntervals: 4 });
  const values = [
    1,
    "1",
    "null",
    "",
    false,
    [],
    { b: [null, 1.5], a: "\0\ud800" },
    JSON.parse('{"__proto__":1}'),
    nested(100),
  ];
  await write("documents/a/j", upTo(values.length), values);
  await write("documents/a/j", [-1, 0], [0, null]);
  expect(JSON.stringify((await page("documents/a/j")).values)).toBe(JSON.stringify([0, ...values.slice(1)]));
  for (const bad of [{ a: Infinity }, nested(101), nested(100_000)]) {
    await refused(write("documents/a/j", [0], [bad]), "BAD_VALUE");
  }
});

test("arrays hold finite numbers, and FLOAT[] promotes to DOUBLE[]", async () => {
  const { engine, write, page } = await open("CREATE TABLE spectra (bins FLOAT[])");
  await write("spectra/a/bins", [1, 2], [[0.1, 2], []]);
  for (const bad of [1, "[1]", [1, null], ["1"], [[1]], [1e39]]) {
    await refused(write("spectra/a/bins", [3], [bad]), "BAD_VALUE");
  }
  await engine.applyDdl("ALTER TABLE spectra ALTER COLUMN bins DOUBLE[]");
  await write("spectra/a/bins", [3], [[0.1, 1e39]]);
  expect((await page("spectra/a/bins")).values).toEqual([[Math.fround(0.1), 2], [], [0.1, 1e39]]);
});

test("MIN, MAX and VALUES refuse what lies outside them", async () => {
  const { engine, write, page } = await open(`CREATE TABLE limited (
    f FLOAT MIN -0.1 MAX 0.1, l LONG MAX 9007199254740991, s STRING VALUES ('on', 'off'), i INTEGER VALUES (0 = 'off', 1 = 'on'))`);
  await write("limited/a/f", [1, 2, 3], [-0.1, 0.1, null]);
  await write("limited/a/l", [1, 2], ["-9223372036854775808", 9007199254740991]);
  await write("limited/a/s", [1], ["on"]);
  await engine.writeSamples([series("limited/a/i", [1, 2], ["off", "on"]), series("limited/a/i", [3], [1])]);
  expect((await page("limited/a/i")).values).toEqual([0, 1, 1]);
  const outside = [
    ["f", 0.11],
    ["f", -0.11],
    ["l", "9007199254740992"],
    ["s", "ON"],
    ["i", 2],
    ["i", "1"],
  ];
  for (const [stream, bad] of outside) await refused(write(`limited/a/${stream}`, [9], [bad]), "BAD_VALUE");
  await expect(write("limited/a/i", [9], ["idle"])).rejects.toThrow('give one of 0 or "off", 1 or "on"');
});

test("a read across types that do not promote names windows that can each be read", async () => {
  const { engine, write, find, page } = await open("CREATE TABLE changing (v INTEGER)", { maxIntervals: 4 });
  const become = (type) => engine.applyDdl(`ALTER TABLE changing ALTER COLUMN v ${type}`);
  await write("changing/a/v", upTo(10), upTo(10));
  await become("DOUBLE");
  await write("changing/a/v", [10], [0.5]);
  await become("DATETIME");
  await write("changing/a/v", [20], [0]);
  await become("JSON");
  await write("changing/a/v", [30, 31], [{ a: 1 }, 2]);
  expect(await engine.typesOverTime(await find("changing/a/v"))).toEqual([
    { from: 0, to: 10, type: "INTEGER" },
    { from: 10, to: 11, type: "DOUBLE" },
    { from: 20, to: 21, type: "DATETIME" },
    { from: 30, to: 32, type: "JSON" },
  ]);
  const { code, details } = await page("changing/a/v").catch((error) => error);
  expect([code, details.windows.map(({ type }) => type)]).toEqual([
    "INCOMPATIBLE_TYPES",
    ["DOUBLE", "DATETIME", "JSON"],
  ]);
  const values = [];
  for (const { from, to } of details.windows) {
    values.push(...(await page("changing/a/v", { from: Date.parse(from), to: Date.parse(to) })).values);
  }
  expect(values).toEqual([...upTo(10), 0.5, "1970-01-01T00:00:00Z", { a: 1 }, 2]);
});

test.each([
  ["INTEGER", "FLOAT", [10, 16777217, -20], [10, -20]],
  ["DOUBLE", "FLOAT", [0.5, 0.1, 1e39, 3], [0.5, 3]],
  ["DOUBLE", "INTEGER", [1.5, -(2 ** 31), 2 ** 31, 7], [-(2 ** 31), 7]],
  ["FLOAT", "LONG", [2 ** 40, 0.25, 2 ** 63], [2 ** 40]],
  ["LONG", "INTEGER", [5, "9007199254740993", 2 ** 31], [5]],
  ["LONG", "FLOAT", ["1152921504606846976", "1152921504606846977", 16777217], [2 ** 60]],
  ["LONG", "DOUBLE", ["9007199254740993", "9007199254740994"], [2 ** 53 + 2]],
  ["BOOLEAN", "INTEGER", [true], []],
])("a formula reads a %s as a %s where that holds it exactly", async (from, to, written, read) => {
  const table = `${from}_${to}`;
  const { engine, write, find, settled } = await open(`CREATE TABLE ${table} (v ${from})`);
  await write(`${table}/a/v`, upTo(written.length), written);
  await engine.applyDdl(`ALTER TABLE ${table} ALTER COLUMN v ${to};
    ALTER TABLE ${table} ADD COLUMN same DOUBLE DERIVED DEPENDS ON (x FROM v)`);
  expect((await settled(`${table}/a/same`)).map(([, value]) => value)).toEqual(read);
  const [notices] = await engine.notices([await find(`${table}/a/same`)]);
  expect(notices).toMatchObject([{ cause: "unpromoted", count: written.length - read.length }]);
});

test("whole numbers are read beside a LONG that no DOUBLE holds, and fractions are not", async () => {
  const { engine, write, page } = await open("CREATE TABLE widened (v DOUBLE)");
  await write("widened/a/v", [1, 2], [3, 2 ** 60]);
  await write("widened/b/v", [1], [0.5]);
  await engine.applyDdl("ALTER TABLE widened ALTER COLUMN v LONG");
  for (const id of ["a", "b"]) await write(`widened/${id}/v`, [3], ["9007199254740993"]);
  expect((await page("widened/a/v")).values).toEqual([3, "1152921504606846976", "9007199254740993"]);
  await expect(page("widened/b/v")).rejects.toMatchObject({
    code: "INCOMPATIBLE_TYPES",
    details: { windows: [{ type: "DOUBLE" }, { type: "LONG" }] },
  });
});

test("a point lists its changes, and one without a time is the clock's", async () => {
  const { engine, write, read } = await open("CREATE TABLE tuned (gain DOUBLE POINT)");
  await write("tuned/a/gain", [HOUR], [2]);
  await engine.writeSamples([{ ref: refOf("tuned/a/gain"), values: [3] }]);
  expect(await read("tuned/a/gain")).toEqual([
    [HOUR, 2],
    [NOW, 3],
  ]);
});

test("a derived point shows its last row, or nothing if that is a gap", async () => {
  const { write, read, settled } = await open(
    "CREATE TABLE gauge (v DOUBLE, latest DOUBLE POINT DERIVED AS '6 / v' DEPENDS ON (v FROM v))",
  );
  await write("gauge/a/v", [1, 2], [1, 2]);
  expect(await settled("gauge/a/latest")).toEqual([[2, 3]]);
  expect(await read("gauge/a/latest", { from: 0, to: 2 })).toEqual([]);
  await write("gauge/a/v", [3], [0]);
  expect(await settled("gauge/a/latest")).toEqual([]);
});

test("a point link's first target also covers all earlier time", async () => {
  const { write, settled } = await open(`CREATE TABLE plan (rate DOUBLE);
    CREATE TABLE account (plan STRING POINT REFERENCES plan, v DOUBLE,
      cost DOUBLE DERIVED AS 'v * r' DEPENDS ON (v FROM v, r VIA plan.plan.rate))`);
  await write("plan/low/rate", [0], [2]);
  await write("plan/high/rate", [0], [3]);
  await write("account/a/v", [0, 20, 40], [1, 1, 1]);
  await write("account/a/plan", [20, 40], ["high", null]);
  expect(await settled("account/a/cost")).toEqual([
    [0, 3],
    [20, 3],
  ]);
  await write("account/a/plan", [10], ["low"]);
  expect(await settled("account/a/cost")).toEqual([
    [0, 2],
    [20, 3],
  ]);
});
