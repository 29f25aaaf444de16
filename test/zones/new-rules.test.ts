// A change of Node's zone data is played by offering this process made-up rules. They last, so each test has its own zone.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../api/server/server.ts";
import { DAY_MS as DAY } from "../../api/time/cycles.ts";
import { parseRules } from "../../api/time/zone-rules.ts";
import { NODE_ZONE_DATA, offerEdition, offsetMs, rulesOf } from "../../api/time/zones.ts";
import { loadZoneRecords } from "../../db/queries/zones.ts";
import { headrace, spawnServer } from "../support/command.ts";
import { emptyFolder, freshStorage } from "../support/database.ts";
import { enginesOnOneDatabase, HOUR, refused } from "../support/engine.ts";
import { clientOf } from "../support/server.ts";

const open = enginesOnOneDatabase();

const JUNE = Date.UTC(2025, 5, 1);
const NEWER = `${NODE_ZONE_DATA}z`;
const counting = <T>(length: number, each: (i: number) => T) => Array.from({ length }, (_, i) => each(i));

/** Until `at`, the zone keeps the offset that it has in June 2025. */
function changeClocks(zone: string, at: number, byMs: number) {
  const before = offsetMs(zone, JUNE);
  const rules = parseRules(JSON.stringify({ changes: [at], offsetsMs: [before, before + byMs] }));
  offerEdition(zone, { release: NEWER, rules });
}

/** Midnight on a day after 1 June, at an offset. */
const midnight = (days: number, offsetHours: number) => JUNE + days * DAY - offsetHours * HOUR;

test.each([
  ["Asia/Dubai", 4, 1],
  ["Africa/Nairobi", 3, -1],
])("days in %s follow its clocks, across chunks and types", async (zone, offset, by) => {
  const table = `moved${offset}`;
  const column = (name: string, type: string) => `${name} ${type} INTERVAL BASE_CYCLE 'day'`;
  const { engine, write, read, settled, find } = await open(
    `CREATE TABLE ${table} (${column("v", "DOUBLE")}, ${column("big", "LONG")}, ${column("peer", "STRING")} REFERENCES ${table},
      theirs DOUBLE DERIVED DEPENDS ON (v VIA peer.${table}.v NO_FILL_FORWARD)) WITH (TIMEZONE_ID = '${zone}')`,
    { maxIntervals: 8 },
  );
  const old = counting(100, (i) => midnight(i, offset));
  const values = counting(100, (i) => (i < 60 ? i / 10 : `text ${i}`));
  await write(`${table}/a/v`, old.slice(0, 60), values.slice(0, 60));
  await write(`${table}/b/big`, [old[20], old[21]], ["9007199254740993", 1]);
  await write(`${table}/b/peer`, [old[20], old[22]], ["a", "nobody"]);
  await engine.applyDdl(`ALTER TABLE ${table} ADD COLUMN ${column("mixed", "DOUBLE")}`);
  await write(`${table}/a/mixed`, old.slice(0, 60), values.slice(0, 60));
  await engine.applyDdl(`ALTER TABLE ${table} ALTER COLUMN ${column("mixed", "STRING")}`);
  await write(`${table}/a/mixed`, old.slice(60), values.slice(60));
  await settled(`${table}/b/theirs`);

  changeClocks(zone, old[10] + 12 * HOUR, by * HOUR);
  const moved = old.map((time, i) => [i > 10 ? time - by * HOUR : time, values[i]] as [number, unknown]);
  const split = moved[60][0];
  expect(await read(`${table}/a/v`)).toEqual(moved.slice(0, 60));
  expect(await read(`${table}/a/mixed`, { from: -Infinity, to: split })).toEqual(moved.slice(0, 60));
  expect(await read(`${table}/a/mixed`, { from: split, to: Infinity })).toEqual(moved.slice(60));
  expect(await read(`${table}/b/big`)).toEqual([
    [moved[20][0], "9007199254740993"],
    [moved[21][0], 1],
  ]);
  expect(await settled(`${table}/b/theirs`)).toEqual(moved.slice(20, 22));
  expect(await engine.displacedSamples([await find(`${table}/a/v`)])).toEqual([{ times: [], values: [] }]);

  await refused(write(`${table}/a/v`, [old[20]], [7]), "OFF_GRID");
  await write(`${table}/a/v`, [moved[20][0]], [7]);
  expect(await read(`${table}/a/v`)).toHaveLength(60);
});

test.each([
  ["Asia/Riyadh", 1],
  ["Asia/Qatar", -1],
])("intervals of a fixed length in %s go the way that their anchor goes", async (zone, by) => {
  const table = `pairs${by + 1}`;
  const { write, read } = await open(`
    CREATE CYCLE '${table}' EVERY 2 HOUR ANCHOR '2025-06-01T00:00' TIMEZONE_ID '${zone}';
    CREATE TABLE ${table} (v DOUBLE INTERVAL BASE_CYCLE '${table}')`);
  const old = counting(3, (i) => midnight(0, 3) + 2 * i * HOUR);
  await write(`${table}/a/v`, old, [1, 2, 3]);
  changeClocks(zone, JUNE - 10 * DAY, by * HOUR);
  expect(await read(`${table}/a/v`)).toEqual(old.map((time, i) => [time - by * HOUR, i + 1]));
});

test("whatever reads the zone's clocks is derived again, and nothing else", async () => {
  const zone = "Asia/Karachi";
  const each = (name: string, type: string, formula: string) =>
    `${name} ${type} DERIVED AS '${formula}' DEPENDS ON (v FROM v)`;
  let now = Date.UTC(2026, 0);
  const ddl = `
    CREATE CYCLE 'far day' EVERY 1 DAY TIMEZONE_ID '${zone}';
    CREATE TIME FILTER 'early' HOURS '00:00' TO '01:00';
    CREATE TIME FILTER 'far early' HOURS '00:00' TO '01:00' TIMEZONE_ID '${zone}';
    CREATE TABLE local (v DOUBLE ROLLUP SUM, ${each("plain", "DOUBLE", "2 * v")}, ${each("clock", "DOUBLE", "hour(SAMPLE_TIME)")},
      daily DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (v FROM v),
      hourly DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED DEPENDS ON (v FROM v),
      early DOUBLE DERIVED DEPENDS ON (v FROM v TIME_FILTER 'early'),
      late DOUBLE DERIVED DEPENDS ON (v FROM v) EFFECTIVE '2025-06-01') WITH (TIMEZONE_ID = '${zone}');
    CREATE TABLE far (v DOUBLE ROLLUP SUM, z STRING, ${each("clock", "DOUBLE", "hour(SAMPLE_TIME)")},
      ${each("running", "DOUBLE", 'runningSum(v, "far day")')}, ${each("early", "BOOLEAN", 'inFilter("far early")')},
      ${each("label", "STRING", `dtFormatter(SAMPLE_TIME, "HH:mm ZZ z", "${zone}")`)},
      chosen STRING DERIVED AS 'dtFormatter(SAMPLE_TIME, "HH", z)' DEPENDS ON (z FROM z),
      theirs DOUBLE DERIVED DEPENDS ON (v FROM local['a'].v TIME_FILTER 'early'))`;
  const { engine, write, settled, settle, status } = await open(ddl, { clock: () => now });
  // 23:00 and midnight, which become midnight and 01:00.
  const times = [midnight(0, 6), midnight(0, 5)];
  for (const path of ["local/a/v", "far/a/v", "far/own/v"]) await write(path, times, [1, 2]);
  await write("far/a/z", times, [zone, "Asia/Thimphu"]);
  await engine.updateComponents("far", [{ id: "own", zone }]);
  await settle();
  const untouched = () => Promise.all(["local/a/plain", "local/a/hourly", "far/a/clock"].map(status));
  const before = await untouched();

  now += DAY;
  changeClocks(zone, JUNE - 10 * DAY, HOUR);
  const values = async (path: string) => (await settled(path)).map(([, value]) => value);
  expect(await settled("local/a/daily")).toEqual([[times[0], 3]]);
  expect(await values("local/a/clock")).toEqual([0, 1]);
  expect(await values("local/a/early")).toEqual([1]);
  expect(await values("local/a/late")).toEqual([1, 2]);
  expect(await values("far/own/clock")).toEqual([0, 1]);
  expect(await values("far/a/running")).toEqual([1, 3]);
  expect(await values("far/a/early")).toEqual([true, false]);
  expect(await values("far/a/label")).toEqual([`00:00 +06:00 ${zone}`, `01:00 +06:00 ${zone}`]);
  expect(await values("far/a/theirs")).toEqual([1]);
  expect(await values("far/a/chosen")).toEqual(["00", "01"]);
  expect(await untouched()).toEqual(before);

  // No definition names this zone: the data does.
  changeClocks("Asia/Thimphu", JUNE - 10 * DAY, HOUR);
  expect(await values("far/a/chosen")).toEqual(["00", "02"]);
});

test("a newer release with the same rules is recorded, and derives nothing", async () => {
  const zone = "Asia/Tokyo";
  const ddl = `CREATE TABLE same (v DOUBLE ROLLUP SUM, daily DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (v FROM v))
    WITH (TIMEZONE_ID = '${zone}')`;
  let now = JUNE;
  const { database, write, settle, status } = await open(ddl, { clock: () => now });
  await write("same/a/v", [JUNE], [1]);
  await settle();
  const before = await status("same/a/daily");
  now += DAY;
  offerEdition(zone, { release: NEWER, rules: rulesOf(zone) });
  await settle();
  expect(await status("same/a/daily")).toEqual(before);
  expect(await database.transaction("", loadZoneRecords)).toContainEqual(
    expect.objectContaining({ zone: "asia/tokyo", release: NEWER }),
  );
});

test("a damaged chunk keeps only its own samples from moving", async () => {
  const zone = "Asia/Tashkent";
  const ddl = `CREATE TABLE torn (v DOUBLE INTERVAL BASE_CYCLE 'day') WITH (TIMEZONE_ID = '${zone}')`;
  const first = await open(ddl, { maxIntervals: 8 });
  const old = counting(24, (i) => midnight(i, 5));
  await first.write("torn/a/v", old, Array(24).fill(1));
  const { id } = (await first.find("torn/a/v")).column;
  await first.engine.close();
  await first.database.transaction("", (tx) =>
    tx.execute(sql`update chunks set data = data || '\\x00' where column_id = ${id} and first_ms = ${old[8]}`),
  );
  changeClocks(zone, JUNE - 10 * DAY, -HOUR);
  const { read } = await open("", { maxIntervals: 8 });
  const moved = old.map((time) => [time + HOUR, 1]);
  expect(await read("torn/a/v", { from: -Infinity, to: old[8] })).toEqual(moved.slice(0, 8));
  expect(await read("torn/a/v", { from: old[16], to: Infinity })).toEqual(moved.slice(16));
});

test("a server and a command whose Node has older rules follow the recorded ones", async () => {
  const zone = "Asia/Yerevan";
  changeClocks(zone, JUNE - 10 * DAY, HOUR);
  const storage = await freshStorage();
  onTestFinished(storage.remove);
  const newer = await startServer({ storage: storage.location, port: 0 });
  await clientOf(newer.url).ddl(`CREATE TABLE t (v DOUBLE INTERVAL BASE_CYCLE 'day',
    label STRING DERIVED AS 'dtFormatter(SAMPLE_TIME, "HH:mm ZZ")' DEPENDS ON (v FROM v)) WITH (TIMEZONE_ID = '${zone}')`);
  await newer.close();

  const older = await spawnServer(storage.location);
  await refused(older.write("t/a/v", [midnight(0, 4)], [1]), "OFF_GRID");
  const file = join(emptyFolder(), "days.csv");
  writeFileSync(file, "time,v\n2025-06-01,1\n");
  const where = ["--url", older.url, "--template", "t", "--component", "a"];
  expect(await headrace(["import", file, ...where])).toMatchObject({ code: 0 });
  await older.settle();
  expect(await older.read("t/a/label")).toEqual([[midnight(0, 5), "00:00 +05:00"]]);
  expect((await headrace(["export", ...where, "--zone", zone])).stdout).toContain("2025-06-01T00:00:00+05:00");
  await older.stop("SIGTERM");
});
