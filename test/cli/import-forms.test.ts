import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { headrace, start } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);
await server.ddl(`CREATE TABLE owner (x DOUBLE);
  CREATE TABLE meter (kwh DOUBLE, note STRING, owner STRING REFERENCES owner)`);

const folder = emptyFolder();
let files = 0;
function fileOf(content) {
  const file = join(folder, `f${files++}`);
  writeFileSync(file, content);
  return file;
}
const run = (...args) => headrace([...args, "--url", server.url]);
const importing = (content, options) => run("import", fileOf(content), "--template", "meter", ...options.split(" "));
async function imported(content, options, stream = "kwh") {
  const id = `m${files}`;
  const { stderr } = await importing(content, `--component ${id} ${options}`.trim());
  expect(stderr).toBe("");
  return server.read(`meter/${id}/${stream}`);
}
const at = (text) => Date.parse(`${text}Z`);
const rowsAt = (day, clocks) =>
  `time,kwh\n${clocks
    .split(" ")
    .map((clock, i) => `${day} ${clock},${i}\n`)
    .join("")}`;

const CLEAN = "time,kwh\n2025-04-03 00:00,1.5\n2025-04-13 13:30,1234\n";
const [FIRST, SECOND] = [at("2025-04-02T22:00"), at("2025-04-13T11:30")];
const withTimes = (first, second) => `time,kwh\n${first},1.5\n${second},1234\n`;

test.each([
  ["gzip", gzipSync(CLEAN), ""],
  ["mixed line ends", CLEAN.replace("\n", "\r\n").replace("1.5\n", '"1.5"\r\n  \n'), ""],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN.replaceAll(",", "\t")}`, "utf16le"), ""],
  ["Windows-1252", Buffer.from(CLEAN.replace("kwh", "Z\xe4hler\x80"), "latin1"), "--stream kwh=Zähler€"],
  ["decimal commas", " Time ;K WH\r\n03.04.2025;1,5\r\n;\r\n13.04.2025 13:30:00;1.234\r\n", ""],
  ["title rows", `Name,A\nFrom,2025-01-01\n\n${CLEAN}`, "--stream kwh=2"],
  ["an order that only the title shows", `To,04/30/2025\n${withTimes("04/03/2025", "2025-04-13 13:30")}`, ""],
  ["no header", CLEAN.slice("time,kwh\n".length), "--stream kwh=2"],
  ["month first", withTimes("4/3/2025 12:00 AM", "4/13/2025 1:30 PM"), ""],
  ["month names", withTimes("03-Apr-2025", '"April 13, 2025 11:30 UTC"'), ""],
  ["short years", withTimes("03/04/25", "13/04/25 13:30"), "--date-order dmy"],
  ["epochs", withTimes(FIRST / 1000, SECOND), ""],
  ["unsorted rows and 24:00", 'time,kwh\n2025/04/13 13:30,"1,234"\n2025-04-02 24:00,1.5\n', ""],
  ["two time columns", "d,t,kwh\n2025-04-03,0:00,1.5\n2025-04-13,13:30,1234\n", "--time-column d,t"],
  ["interval ends", withTimes("2025-04-03 00:15", "2025-04-13T11:45Z"), "--interval-end 15min"],
  ["no-value words", `${CLEAN}2025-04-03 00:00,unavailable\n2025-04-04 00:00,-\n`, ""],
  ["registers", "time,r,kwh\n2025-04-03,a,1.5\n2025-04-03,b,9\n2025-04-13 13:30,c,1234\n", "--where r=a r=c"],
])("a file with %s gives what a clean one does", async (_, content, options) => {
  expect(await imported(content, `--zone Europe/Vienna ${options}`)).toEqual([
    [FIRST, 1.5],
    [SECOND, 1234],
  ]);
});

test.each([
  ["in order", "01:30 02:00 02:30 02:00 02:30 03:00", "", [0, 1, 2, 3, 4, 5]],
  ["newest first", "03:00 02:30 02:00 02:30 02:00 01:30", "", [5, 4, 3, 2, 1, 0]],
  ["sorted by the clock", "01:30 02:00 02:00 02:30 02:30 03:00", "", [0, 1, 3, 2, 4, 5]],
  ["ending as the clocks show", "02:00 02:30 02:00 02:30 03:00 03:30", "--interval-end 30min", [0, 1, 2, 3, 4, 5]],
  ["ending by their start's clock", "02:00 02:30 03:00 02:30 03:00 03:30", "--interval-end 30min", [0, 1, 2, 3, 4, 5]],
])("rows %s settle the repeated hour", async (_, clocks, options, values) => {
  expect(await imported(rowsAt("2025-10-26", clocks), `--zone Europe/Vienna ${options}`)).toEqual(
    values.map((value, i) => [at("2025-10-25T23:30") + i * 1_800_000, value]),
  );
});

test.each([
  ["2025-06-01 10:00,1", "", "--zone UTC", "2025-06-01T10:00", 1],
  ["03/04/2025,1", "--zone UTC", "--date-order dmy", "2025-04-03T00:00", 1],
  ['2025-06-01,"1,234"', "--zone UTC", "--decimal comma", "2025-06-01T00:00", 1.234],
  ['2025-06-01,"1,234"', "--zone UTC", "--decimal point", "2025-06-01T00:00", 1234],
  ["2025-03-30 02:30,1", "--zone Europe/Vienna", "--skipped-time forward", "2025-03-30T01:30", 1],
  ["2025-10-26 02:30,1", "--zone Europe/Vienna", "--repeated-time first", "2025-10-26T00:30", 1],
])("%s with %j stops until it is given %s", async (row, options, fix, time, value) => {
  const content = `time,kwh\n${row}\n`;
  const { code, stderr } = await importing(content, `--component refused ${options}`.trim());
  expect([code, stderr]).toEqual([1, expect.stringMatching(`line 2: .*${fix}.*Nothing was written`)]);
  expect(await imported(content, `${fix} ${options}`)).toEqual([[at(time), value]]);
});

test("a repeated hour that the file has once is reported, and shuffled rows are refused", async () => {
  const options = "--component once --zone Europe/Vienna";
  const { stdout } = await importing(rowsAt("2025-10-26", "01:00 02:00 03:00"), options);
  expect(stdout).toContain("repeated the hour at 2025-10-26 02:00, but the file has it once");
  expect((await server.read("meter/once/kwh"))[1]).toEqual([at("2025-10-26T00:00"), 1]);
  const { stderr } = await importing(rowsAt("2025-10-26", "01:00 02:00 03:00 02:00"), options);
  expect(stderr).toMatch(/line 5: .*--repeated-time/);
});

test("a mistyped first time is not taken for a header", async () => {
  const content = "when,v\n2025-01-0x,1\n2025-01-02,2\n";
  const { stderr } = await importing(content, "--component refused --time-column 1 --stream kwh=2 --zone UTC");
  expect(stderr).toContain("line 2: ");
});

test("a date far down the file settles the order", async () => {
  const content = `time,kwh\n${"03/04/2025,1\n".repeat(30_000)}04/13/2025,2\n`;
  expect((await imported(content, "--zone UTC"))[0]).toEqual([at("2025-03-04T00:00"), 1]);
});

test("a wide file is read in each component's own zone", async () => {
  await server.call(`mutation {
    componentsCreate(template: "meter", ids: ["east", "west"]) { count }
    componentsUpdate(template: "meter", updates: [
      { id: "east", zone: "Asia/Tokyo" }, { id: "west", zone: "America/Lima" }
    ]) { count }
  }`);
  await importing("time,east,west\n2025-01-01 12:00,1,2\n", "--wide --stream kwh");
  await importing("time,east/note,west/note\n2025-01-01T00:00Z,'=a,\n", "--wide");
  expect(await server.read("meter/east/kwh")).toEqual([[at("2025-01-01T03:00"), 1]]);
  expect(await server.read("meter/west/kwh")).toEqual([[at("2025-01-01T17:00"), 2]]);
  expect(await server.read("meter/east/note")).toEqual([[at("2025-01-01T00:00"), "=a"]]);
});

test("links take one time, and their targets are created", async () => {
  await importing("component,owner\nlinked,o1\n", "--at 2025-01-01T00:00Z --create-targets");
  expect(await server.read("meter/linked/owner")).toEqual([[at("2025-01-01T00:00"), "o1"]]);
  expect(await server.read("owner/o1/x")).toEqual([]);
});

test("standard input may be gzipped", async () => {
  const child = start(["import", "-", "--template", "meter", "--component", "piped", "--url", server.url], {});
  child.stdin.end(gzipSync("time,kwh\n2025-01-01T00:00Z,7\n"));
  expect((await once(child, "exit"))[0]).toBe(0);
  expect(await server.read("meter/piped/kwh")).toEqual([[at("2025-01-01T00:00"), 7]]);
});

test("a dry run writes nothing, and gives DDL that the file then fits", async () => {
  const file = fileOf("Time;Flow Rate;State\n2025-01-01;1,5;on\n");
  const args = ["import", file, "--template", "pump", "--component", "p", "--zone", "UTC"];
  const { stdout } = await run(...args, "--dry-run");
  await server.ddl(stdout.slice(stdout.indexOf("CREATE")));
  expect((await run(...args, "--dry-run")).stdout).toContain("Read 1 row and would write 2 samples");
  await expect(server.read("pump/p/state")).rejects.toMatchObject({ code: "NOT_FOUND" });
  await run(...args);
  expect(await server.read("pump/p/flow_rate")).toEqual([[at("2025-01-01T00:00"), 1.5]]);
});

test("a text stream skips the no-value words, unless they are guarded", async () => {
  const rows = ["unavailable", "NULL", "'unknown", "NA"].map((text, i) => `2025-04-0${i + 1}T00:00Z,${text}`);
  expect(await imported(`time,note\n${rows.join("\n")}\n`, "--stream note", "note")).toEqual([
    [at("2025-04-03T00:00"), "unknown"],
    [at("2025-04-04T00:00"), "NA"],
  ]);
});

test("an interval's end at 00:00 right after its own date's last rows stops the import", async () => {
  const options = "--component late --zone UTC --interval-end 30min";
  const { stderr } = await importing(rowsAt("2025-03-20", "23:00 23:30 00:00"), options);
  expect(stderr).toMatch(/line 4: .*Write 24:00/);
});
