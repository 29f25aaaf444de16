// The backup was made by release 0.1, which recorded no zone rules: first under the zone data 2024a, then under 2025c.
//
//   py         America/Asuncion. `billed` got 10, 20, 30 and 40 for 1 to 4 June under the old rules, and 20, 33 and 50
//              for 2, 3 and 5 June under the new. `kwh` is 1 for 72 hours from 04:00Z on 1 June, and once more on the 4th.
//   lk         Asia/Colombo, with written hours. `lk_grid` sums them, and `lk_sensor` derives hours from regular samples.
//   bd         In 'BST', with a formula that names 'JST'. The cycle 'site day' is in 'BST' too.
//   site       Its component `in` is in 'IST', and `cl` in America/Coyhaique.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../api/server/server.ts";
import { DAY_MS as DAY } from "../../api/time/cycles.ts";
import { restore } from "../../db/backup/restore.ts";
import { openStorage } from "../../db/connection/open.ts";
import { inDatabase } from "../operations/contents.ts";
import { headrace } from "../support/command.ts";
import { emptyFolder, freshStorage } from "../support/database.ts";
import { HOUR, refused } from "../support/engine.ts";
import { clientOf, refOf } from "../support/server.ts";

const BACKUP = fileURLToPath(new URL("release-0.1.backup", import.meta.url));
const JUNE = Date.UTC(2025, 5, 1);

/** `edits` are statements that change the database before a server first opens it. */
async function upgraded(...edits: string[]) {
  const { location, remove } = await freshStorage({ blank: true });
  onTestFinished(remove);
  await restore(BACKUP, () => openStorage(location, null));
  for (const edit of edits) await inDatabase(location, (run) => run(edit));
  const server = await startServer({ storage: location, port: 0 });
  onTestFinished(server.close);
  const client = clientOf(server.url);
  await client.settle();
  return {
    ...client,
    command: (...args: string[]) => headrace([...args, "--url", server.url]),
    setZone: (id: string, zone: string) =>
      client.call(
        `mutation { componentsUpdate(template: "site", updates: [{ id: "${id}", zone: "${zone}" }]) { count } }`,
      ),
    async stream(path: string, fields: string) {
      const query = `query ($ref: StreamRef!) { stream(ref: $ref) { ${fields} } }`;
      return (await client.call(query, { ref: refOf(path) })).stream;
    },
  };
}

test("days that were stored under two sets of rules end up on the grid, once each", async () => {
  const { read, stream, command } = await upgraded();
  const days = (values: number[]) => values.map((value, i) => [JUNE + 3 * HOUR + i * DAY, value]);
  expect(await read("py/a/billed")).toEqual(days([10, 20, 33, 40, 50]));
  expect(await stream("py/a/billed", "displaced { times values }")).toEqual({
    displaced: { times: [JUNE + 2 * DAY + 4 * HOUR], values: [30] },
  });
  expect(await read("py/a/monthly")).toEqual(days([153]));
  expect(await read("py/a/daily")).toEqual(days([23, 24, 24, 2]));
  expect((await command("verify")).stdout).toContain("0 problems");
});

test("written hours in Colombo keep their grid, and all others start on the local hour", async () => {
  const { read, write, ddl, settle, call } = await upgraded();
  await refused(write("lk/a/kwh", [JUNE + 2.5 * HOUR], [3]), "OFF_GRID");
  await write("lk/a/kwh", [JUNE + 2 * HOUR], [3]);
  await settle();
  const hours = (values: number[], from = JUNE) => values.map((value, i) => [from + i * HOUR, value]);
  expect(await read("lk/a/kwh")).toEqual(hours([1, 2, 3]));
  expect(await read("lk/a/twice")).toEqual(hours([2, 4, 6]));
  expect(await read("lk_grid/a/total")).toEqual(hours([1, 2, 3]));
  expect(await read("lk_sensor/a/hourly")).toEqual(hours([1, 2], JUNE - HOUR / 2));
  await refused(ddl("ALTER TABLE lk SET (ANCHOR_YEAR = 2025)"), "IN_USE");
  await refused(ddl("ALTER TABLE lk_sensor SET (ANCHOR_YEAR = 2010)"), "BAD_DEFINITION");
  await ddl("ALTER TABLE lk_sensor SET (ANCHOR_YEAR = 2001)");
  await settle();
  expect(await read("lk_sensor/a/hourly")).toEqual(hours([3]));

  const { template } = await call('{ template(name: "lk") { ddl } }');
  await ddl(template.ddl.replace("lk", "copy"));
  await write("copy/a/kwh", [JUNE], [1]);
  await ddl("CREATE TABLE fresh (kwh DOUBLE INTERVAL BASE_CYCLE 'hour') WITH (TIMEZONE_ID = 'Asia/Colombo')");
  await refused(write("fresh/a/kwh", [JUNE], [1]), "OFF_GRID");
  await write("fresh/a/kwh", [JUNE + HOUR / 2], [1]);
});

test("the tables that a kept one reads, and those that read any of its columns, stay in line with it", async () => {
  const { location, remove } = await freshStorage();
  onTestFinished(remove);
  const shift = "DOUBLE INTERVAL BASE_CYCLE 'shift' ROLLUP SUM";
  const summed = `v DOUBLE ROLLUP SUM, total ${shift} DERIVED DEPENDS ON (v FROM v)`;
  const tables = {
    line: `made ${shift}, ${summed}, short DOUBLE DERIVED AS 'p - m' DEPENDS ON (m FROM made, p FROM plan['a'].total)`,
    plan: summed,
    site: `total ${shift} DERIVED DEPENDS ON (t FROM line['a'].total)`,
    apart: summed,
  };
  const before = await startServer({ storage: location, port: 0 });
  const old = clientOf(before.url);
  await old.ddl(
    `CREATE CYCLE 'shift' EVERY 8 HOUR; ${Object.entries(tables)
      .map(
        ([name, columns]) =>
          `CREATE TABLE ${name} (${columns}) WITH (TIMEZONE_ID = 'Australia/Sydney', ANCHOR_YEAR = 2001)`,
      )
      .join(";")}`,
  );
  // By the offset of 2025, shifts start an hour later: between each pair of samples.
  const start = JUNE + 5 * HOUR;
  await old.write("line/a/made", [start], [1]);
  for (const table of ["line", "plan", "apart"]) await old.write(`${table}/a/v`, [start, start + 2 * HOUR], [10, 20]);
  await old.call('mutation { componentsCreate(template: "site", ids: ["a"]) { count } }');
  await old.settle();
  await before.close();
  // Leaves the database as release 0.1 would have.
  await inDatabase(location, async (run) => {
    await run("update catalog set definitions = replace(definitions, ', ANCHOR_YEAR = 2001', '')");
    await run("delete from zone_rules");
  });

  const after = await startServer({ storage: location, port: 0 });
  onTestFinished(after.close);
  const { read, settle } = clientOf(after.url);
  await settle();
  expect(await read("line/a/short")).toEqual([[start, 29]]);
  expect(await read("site/a/total")).toEqual([[start, 30]]);
  expect(await read("apart/a/total")).toEqual([
    [start - 7 * HOUR, 10],
    [start + HOUR, 20],
  ]);
});

test("a table on the grid of 2001 is exported and imported on it", async () => {
  const { command, read } = await upgraded();
  const { stdout } = await command("export", "--template", "lk", "--stream", "kwh", "--cycle", "hour");
  const file = join(emptyFolder(), "hours.csv");
  writeFileSync(
    file,
    stdout.replaceAll(/^a,|(?<=,)a(?=,)/gm, (id) => id.replace("a", "b")),
  );
  expect(await command("import", file, "--template", "lk", "--component-column", "component")).toMatchObject({
    code: 0,
  });
  expect(await read("lk/b/kwh")).toEqual(await read("lk/a/kwh"));
});

test("names that are not IANA's run as before, are named by status, and can be put right", async () => {
  const { read, write, ddl, settle, setZone, command } = await upgraded();
  await write("bd/a/v", [JUNE + 18 * HOUR], [2]);
  await write("site/in/v", [JUNE + 18.5 * HOUR], [2]);
  await ddl("ALTER TABLE bd ADD COLUMN note STRING; ALTER TABLE bd SET (TIMEZONE_ID = 'BST')");
  await settle();
  expect((await read("bd/a/label")).map(([, label]) => label)).toEqual(["03:00", "03:00"]);
  expect((await read("site/in/own_hour")).map(([, hour]) => hour)).toEqual([0, 0]);
  const { stdout } = await command("status");
  for (const named of [/bd\s+`BST`/, /cycle 'site day'\s+`BST`/, /bd\.label\s+`JST`/, /site\/in\s+`IST`/])
    expect(stdout).toMatch(named);

  await refused(setZone("cl", "IST"), "BAD_VALUE");
  await setZone("in", "Asia/Kolkata");
  await ddl(`ALTER TABLE bd SET (TIMEZONE_ID = 'Asia/Dhaka'); ALTER TABLE bd DROP COLUMN label; DROP CYCLE 'site day'`);
  expect((await command("status")).stdout).not.toContain("IANA");
});

test("a zone that Node does not have fails only its own streams, and says so", async () => {
  const { read, write, ddl, settle, stream, command } = await upgraded(
    "update catalog set definitions = replace(definitions, 'America/Asuncion', 'Mars/Olympus')",
    "update components set zone = 'Mars/Tharsis' where id = 'cl'",
  );
  expect(await read("py/a/billed")).toHaveLength(7);
  await expect(write("py/a/billed", [JUNE], [1])).rejects.toThrow("`Mars/Olympus` is not in this Node's zone data");
  await expect(write("site/cl/v", [JUNE], [1])).rejects.toThrow("`Mars/Tharsis`");
  await expect(stream("py/a/kwh", 'samples(cycle: "day") { values }')).rejects.toThrow("`Mars/Olympus`");

  await ddl(`ALTER TABLE py ADD COLUMN r DOUBLE ROLLUP SUM;
    ALTER TABLE py ADD COLUMN since DOUBLE DERIVED DEPENDS ON (r FROM r) EFFECTIVE '2025-06-01';
    ALTER TABLE py ADD COLUMN by_day DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (r FROM r)`);
  await write("py/a/r", [JUNE + HOUR], [1]);
  await write("site/in/v", [JUNE + 18.5 * HOUR], [2]);
  await settle();
  for (const path of ["py/a/since", "py/a/by_day"]) {
    expect(await read(path)).toEqual([]);
    expect(await stream(path, "derivation { state error }")).toEqual({
      derivation: { state: "FAILED", error: expect.stringContaining("`Mars/Olympus`") },
    });
  }
  expect(await read("site/in/own_hour")).toHaveLength(2);
  const { stdout } = await command("status");
  for (const named of ["Mars/Olympus", "Mars/Tharsis"]) expect(stdout).toContain(named);
});
