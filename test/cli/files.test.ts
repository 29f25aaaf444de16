import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { headrace } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);
await server.ddl(`CREATE TABLE site (
  kwh DOUBLE INTERVAL BASE_CYCLE 'hour', temp DOUBLE, pulses LONG, level INTEGER, running BOOLEAN, note STRING
) WITH (TIMEZONE_ID = 'Europe/London')`);

function fileOf(content) {
  const file = join(emptyFolder(), "file");
  writeFileSync(file, content);
  return file;
}
const run = (...args) => headrace([...args, "--url", server.url]);
const importing = (content, ...args) =>
  run("import", fileOf(content), "--template", "site", "--time-column", "time", ...args);
const exporting = (component, stream, ...args) =>
  run("export", "--template", "site", "--component", component, "--stream", stream, ...args);
const at = (text) => Date.parse(`${text}Z`);

test("apply counts statements, and places a mistake in the file", async () => {
  const good = await run("apply", fileOf("\ufeffCREATE TABLE a (x DOUBLE);\r\nCREATE TABLE b (x DOUBLE);"));
  expect(good).toEqual({ code: 0, stdout: "Applied 2 statements.\n", stderr: "" });
  const file = fileOf("CREATE TABLE c (\n  x DUBBLE)");
  expect(await run("apply", file)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${file}, line 2, column 5: `),
  });
});

test("cells are read by their stream's type, and empty ones leave stored samples alone", async () => {
  const [winter, summer] = [at("2025-01-01T00:00"), at("2025-06-01T09:30")];
  await server.write("site/007/temp", [summer], [99]);
  const { stdout, code } = await importing(
    "\ufeffid;time;°C;pulses;running;note\r\n" +
      '007;2025-01-01;-1.5e1;9007199254740993;TRUE;"a;""b""\nc"\r\n\r\n' +
      " 007 ;2025-06-01 10:30;;12;0;12\r\n" +
      `x;${summer};NaN;1;;\r\n` +
      "x;2025-06-01T11:30:00+02:00;;2;;\r\n",
    ...["--component-column", "id", "--stream", "temp=°C", "pulses", "--stream", "running", "note=note"],
  );
  expect([code, stdout]).toEqual([
    0,
    "Read 4 rows and wrote 9 samples, from 2025-01-01T00:00:00Z to 2025-06-01T09:30:00Z.\n" +
      "Skipped 7 cells with no value.\n" +
      "At least 1 sample repeated an earlier one's time; the last was kept.\n" +
      "Times without an offset were read in Europe/London (choose another with --zone).\n",
  ]);
  const expected = {
    temp: [-15, 99],
    pulses: ["9007199254740993", 12],
    running: [true, false],
    note: ['a;"b"\nc', "12"],
  };
  for (const [stream, values] of Object.entries(expected)) {
    expect(await server.read(`site/007/${stream}`)).toEqual([winter, summer].map((time, i) => [time, values[i]]));
  }
  expect(await server.read("site/x/pulses")).toEqual([[summer, 2]]);
});

test.each([
  ["padded", "Time, Note\n2025-01-01, on\n2025-01-02, off\n"],
  ["mixed", "time,note\n2025-01-01,on\r\n2025-01-02,off\n"],
  ["tabs", "time\tnote\r2025-01-01\ton\r2025-01-02\toff"],
])("a %s file gives the same text as a clean one", async (component, content) => {
  await importing(content, "--component", component, "--stream", "note");
  expect((await server.read(`site/${component}/note`)).map(([, value]) => value)).toEqual(["on", "off"]);
});

test("--zone and --epoch settle what a time means", async () => {
  const args = ["--component", "zoned", "--stream", "temp=v", "--zone", "America/New_York", "--epoch", "s"];
  await importing("time,v\n2025-03-09 01:59,1\n2025-03-09 03:00,2\n1.001,3\n", ...args);
  expect(await server.read("site/zoned/temp")).toEqual([
    [1001, 3],
    [at("2025-03-09T06:59"), 1],
    [at("2025-03-09T07:00"), 2],
  ]);
});

test.each([
  ["temp", '2025-06-01,"1,5",', /"v", "1,5" is not a number with a decimal point/],
  ["temp", "2025-06-01,0x10,", /"0x10" is not a number/],
  ["temp", "2025-06-01,1,5,", /4 cells and the header has 3/],
  ["temp", '2025-06-01,1,"open\n2025-06-02,2,', /quoted cell does not end/],
  ["level", "2025-06-01,2147483648,", /does not fit in 32 bits/],
  ["level", "2025-06-01,1.5,", /not a whole number/],
  ["temp", "2025-02-30,1,", /"time", "2025-02-30" is not a time/],
  ["temp", "03/04/2025,1,", /--date-order/],
  ["temp", "2025060110,1,", /--epoch s/],
  ["temp", "2025-03-30 01:30,1,", /skipped by the clocks of Europe\/London/],
  ["temp", "2025-10-26 01:30,1,", /came twice/],
  ["kwh", "2025-06-01 10:30,1,", /not the start of a 'hour' interval/],
])("%s from %j stops the import at its line, with nothing written", async (stream, row, cause) => {
  const content = `time,v,remark\n2025-01-01,1.0,"two\nlines"\n\n${row}\n`;
  const { code, stderr } = await importing(content, "--component", "refused", "--stream", `${stream}=v`);
  expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
  expect(stderr).toContain(", line 5: ");
  await expect(server.read(`site/refused/${stream}`)).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test.each([
  ["time,w\n2025-01-01,1", /no column "v".*"time", "w"/],
  ["time,v,v\n2025-01-01,1,2", /two columns are called "v"/],
  [Buffer.from("\x1f\x8b\x08", "latin1"), /unexpected end of file/],
  ["", /is empty/],
])("a file like %j is refused", async (content, cause) => {
  const { code, stderr } = await importing(content, "--component", "refused", "--stream", "note=v");
  expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
});

test("a file of several batches is all read before any is written", async () => {
  const rows = Array.from({ length: 20_000 }, (_, i) => `${1.7e12 + i},${`é${i}`.padEnd(1000, "x")}\n`).join("");
  const args = ["--component", "large", "--stream", "note"];
  expect((await importing(`time,note\n${rows}soon,x\n`, ...args)).stderr).toContain("line 20002");
  await expect(server.read("site/large/note")).rejects.toMatchObject({ code: "NOT_FOUND" });
  expect((await importing(`time,note\n${rows}`, ...args)).code).toBe(0);
  expect((await server.read("site/large/note")).map((sample) => `${sample}\n`).join("") === rows).toBe(true);
});

test("exported text is safe in a spreadsheet, and imports back the same", async () => {
  const notes = ["=1+1", "'=1+1", "-5", ' a,"b"\nc', "'tis"];
  await server.write("site/out/note", [-1, 0, 1000, 2000, 3000], notes);
  const { stdout } = await exporting("out", "note");
  expect(stdout).toContain("time,note\n1969-12-31T23:59:59.999Z,'=1+1\n1970-01-01T00:00:00Z,''=1+1\n");
  await importing(stdout, "--component", "back", "--stream", "note");
  expect(await server.read("site/back/note")).toEqual(await server.read("site/out/note"));
});

test("export pages through a range, and prints nothing when it is refused", async () => {
  const times = Array.from({ length: 150_000 }, (_, i) => i * 1000);
  const values = times.map((time) => -time / 1000);
  await server.write("site/long/temp", times, values);
  const { stdout } = await exporting("long", "temp", "--from", "1970-01-01T00:00:10Z", "--to", "120000000");
  expect(stdout.split("\n", 2)).toEqual(["time,temp", "1970-01-01T00:00:10Z,-10"]);
  expect(stdout.match(/-\d+$/gm).map(Number)).toEqual(values.slice(10, 120_000));
  expect(await exporting("nobody", "temp")).toMatchObject({ code: 1, stdout: "" });
});

test("times, JSON, arrays and named values are imported, checked and exported", async () => {
  await server.ddl(`ALTER TABLE site ADD COLUMN due DATETIME; ALTER TABLE site ADD COLUMN extra JSON;
    ALTER TABLE site ADD COLUMN bins DOUBLE[]; ALTER TABLE site ADD COLUMN mode INTEGER VALUES (0 = 'unknown', 1 = 'on')`);
  const streams = ["due", "extra", "bins", "mode"];
  const row = 'time,due,extra,bins,mode\n2025-01-01,2025-06-01 10:30,"""=text""","[1.5,2]",unknown\n';
  const refusal = await importing(`${row}2025-01-02,,,,2\n`, "--component", "typed", "--stream", ...streams);
  expect(refusal.stderr).toContain(
    'line 3: in column "mode", "2" is not one of 0 or "unknown", 1 or "on". Nothing was written.',
  );
  await importing(row, "--component", "typed", "--stream", ...streams);
  const printed = await Promise.all(streams.map((stream) => exporting("typed", stream)));
  expect(printed.map(({ stdout }) => stdout.split("\n")[1].slice("2025-01-01T00:00:00Z,".length))).toEqual([
    "2025-06-01T09:30:00Z",
    '"""=text"""',
    '"[1.5,2]"',
    "0",
  ]);
});

test("an import is held to a created cycle, in each component's own zone", async () => {
  await server.ddl(`CREATE CYCLE 'gasDay' EVERY 1 DAY ANCHOR '2001-01-01T06:00';
    ALTER TABLE site ADD COLUMN gas DOUBLE INTERVAL BASE_CYCLE 'gasDay'`);
  await server.call(`mutation {
    componentsCreate(template: "site", ids: ["paris"]) { count }
    componentsUpdate(template: "site", updates: [{ id: "paris", zone: "Europe/Paris" }]) { count }
  }`);
  const rows = "id,time,gas\nleeds,2025-01-01T06:00Z,1\nparis,2025-01-01T05:00Z,2\n";
  const options = ["--component-column", "id", "--stream", "gas"];
  expect((await importing(`${rows}paris,2025-01-02T06:00Z,3\n`, ...options)).stderr).toMatch(
    /line 4: .*Nothing was written/,
  );
  await importing(rows, ...options);
  expect(await server.read("site/paris/gas")).toEqual([[at("2025-01-01T05:00"), 2]]);
});
