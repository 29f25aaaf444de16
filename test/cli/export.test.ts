import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DateTime } from "luxon";
import { afterAll, expect, test } from "vitest";
import { writeRequest } from "../../api/client/operations.ts";
import { createStampWriter } from "../../api/client/stamps.ts";
import { MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { headrace, start } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);

const HOUR = 3_600_000;
const JUNE = Date.UTC(2025, 5, 1);
const run = (...args) => headrace([...args, "--url", server.url]);
async function exported(template, ...args) {
  const { stdout, stderr, code } = await run("export", "--template", template, ...args);
  expect([code, stderr]).toEqual([0, ""]);
  return stdout;
}
const steps = (count, step, first = 0) => Array.from({ length: count }, (_, i) => first + i * step);
const iso = (time) => new Date(time).toISOString().replace(".000", "");

await server.ddl(`
  CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM, note STRING) WITH (TIMEZONE_ID = 'Europe/London');
  CREATE TABLE probe (dense DOUBLE, sparse DOUBLE)`);
await server.write("meter/a/kwh", [JUNE, JUNE + HOUR, JUNE + 23 * HOUR], [1.5, -2, 4]);
await server.write("meter/a/note", [JUNE + HOUR], ["x,y"]);
await server.write("meter/=b/kwh", [JUNE + HOUR], [7]);
const [dense, sparse] = [steps(120_000, 1000), steps(60_000, 3500)];
await server.write("probe/big/dense", dense, dense);
await server.write("probe/big/sparse", sparse, sparse);

test("long has a row for each component and time, and wide a column for each stream", async () => {
  const some = ["--component", "a", "=b", "--to", "2025-06-01 12:00"];
  expect(await exported("meter", ...some)).toBe(
    'time,component,kwh,note\n2025-06-01T00:00:00Z,a,1.5,\n2025-06-01T01:00:00Z,a,-2,"x,y"\n2025-06-01T01:00:00Z,\'=b,7,\n',
  );
  expect(await exported("meter", ...some, "--layout", "wide", "--stream", "kwh")).toBe(
    "time,a,'=b\n2025-06-01T00:00:00Z,1.5,\n2025-06-01T01:00:00Z,-2,7\n",
  );
  expect(await exported("meter", ...some, "--format", "jsonl", "--zone", "America/St_Johns")).toBe(
    '{"time":"2025-05-31T21:30:00-02:30","component":"a","kwh":1.5}\n' +
      '{"time":"2025-05-31T22:30:00-02:30","component":"a","kwh":-2,"note":"x,y"}\n' +
      '{"time":"2025-05-31T22:30:00-02:30","component":"=b","kwh":7}\n',
  );
});

test("a folder is rolled up to its components' days", async () => {
  await server.call(
    'mutation { componentsUpdate(template: "meter", updates: [{ id: "a", folder: "/north/x" }]) { count } }',
  );
  const args = ["--folder", "/north", "--stream", "kwh", "--cycle", "day", "--zone", "Europe/London"];
  expect(await exported("meter", ...args)).toBe(
    "time,component,kwh\n2025-06-01T00:00:00+01:00,a,-0.5\n2025-06-02T00:00:00+01:00,a,4\n",
  );
  expect(await exported("meter", ...args, "--function", "min_time")).toContain(",a,2025-06-01T02:00:00+01:00\n");
});

test.each([
  [["--component", "a", "nobody"], /no component "nobody"/],
  [["--folder", "/south"], /folder "\/south"/],
  [["--zone", "Mars"], /"Mars" is not a time zone/],
  [["--zone", "BST"], /'BST' is invalid. Give an IANA time zone/],
  [["--stream", "kwh", "--cycle", "fortnightly"], /fortnightly/],
  [["--stream", "kwh", "--function", "MEAN"], /MEAN/],
])("%j is refused, and nothing is printed", async (args, cause) => {
  const outcome = await run("export", "--template", "meter", ...args);
  expect(outcome).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(cause) });
});

test("streams whose pages end at different times stay in step, among many small ones", async () => {
  const small = steps(250, 1).map((i) => `p${i}`);
  const series = small.map((component, i) => ({
    ref: { template: "probe", component, stream: "dense" },
    times: [i * 1000],
    values: [i],
  }));
  const { query, variables } = JSON.parse(writeRequest(series));
  await server.call(query, variables);
  const [inDense, inSparse] = [new Set(dense), new Set(sparse)];
  const times = [...new Set([...dense, ...sparse])].sort((a, b) => a - b);
  const cells = (time) => `${inDense.has(time) ? time : ""},${inSparse.has(time) ? time : ""}`;
  const rows = small.map((id, i) => `${iso(i * 1000)},${id},${i},\n`);
  const big = times.map((time) => `${iso(time)},big,${cells(time)}\n`).join("");
  const long = await exported("probe", "--component", ...small.slice(0, 5), "big", ...small.slice(5));
  expect(long === `time,component,dense,sparse\n${rows.toSpliced(5, 0, big).join("")}`).toBe(true);
  const wide = await exported("probe", "--component", "big", "p1", "--layout", "wide");
  const wideRows = times.map((time) => `${iso(time)},${cells(time)},${time === 1000 ? 1 : ""},\n`);
  expect(wide === `time,big/dense,big/sparse,p1/dense,p1/sparse\n${wideRows.join("")}`).toBe(true);
});

test("a link's nulls are printed", async () => {
  await server.ddl("CREATE TABLE lease (who STRING REFERENCES meter)");
  await server.write("lease/l/who", steps(5, 1000), ["a", "=b", null, "a", null]);
  const valuesOf = async (...args) =>
    (await exported("lease", "--format", "jsonl", ...args)).match(/.+/g)?.map((line) => JSON.parse(line).who);
  expect(await valuesOf()).toEqual(["a", "=b", null, "a", null]);
  expect(await valuesOf("--from", "2000", "--to", "4000")).toEqual([null, "a"]);
  expect(await exported("lease", "--from", "4000")).toBe("time,component,who\n1970-01-01T00:00:04Z,l,'\n");
});

test("it ends quietly when its reader leaves", async () => {
  const child = start(["export", "--url", server.url, "--template", "probe", "--component", "big"], {});
  const ended = Promise.all([text(child.stderr), once(child, "exit")]);
  await once(child.stdout, "data");
  child.stdout.destroy();
  expect(await ended).toEqual(["", [0, null]]);
});

test.each(["UTC", "Europe/London", "Australia/Lord_Howe", "America/Sao_Paulo"])("times in %s are Luxon's", (zone) => {
  const stamp = createStampWriter(zone);
  for (const time of steps(1200, 7.5 * HOUR + 250, Date.UTC(2017, 0))) {
    const expected = DateTime.fromMillis(time, { zone }).toISO({ suppressMilliseconds: true });
    expect(stamp(time)).toBe(expected?.replace("+00:00", "Z"));
  }
  for (const time of [MIN_TIME, Date.UTC(1800, 0), -1, MAX_TIME]) {
    expect(stamp(time)).toMatch(/^\d{4}-/);
    expect(Date.parse(stamp(time))).toBe(time);
  }
});

const TEXTS = [
  "",
  " ",
  "null",
  "NaN",
  "-",
  "unknown",
  "=1+1",
  "'=1+1",
  "'",
  "@a",
  ' a;"b"\nc ',
  "a\r\nb",
  "a\r",
  "007",
  "é😀",
];
const KINDS = {
  flag: ["BOOLEAN", [true, false]],
  level: ["INTEGER", [0, -2147483648]],
  mode: ["INTEGER VALUES (0 = 'off', 1 = 'on')", [1, 0]],
  pulses: ["LONG", [-5, "9223372036854775807", "-9007199254740993"]],
  single: ["FLOAT", [0.1, -3e38]],
  reading: ["DOUBLE", [1.234, -1e-7, 1e21, 5e-324, 0.1 + 0.2]],
  note: ["STRING", TEXTS],
  due: ["DATETIME", [JUNE + 1, Date.UTC(1800, 0)]],
  extra: ["JSON", [{ a: [1, null], b: 'x,"y"' }, "=1+1", "", "null", -1, false, []]],
  bins: ["DOUBLE[]", [[1.5, -2], []]],
  floats: ["FLOAT[]", [[0.1]]],
  owner: ["STRING REFERENCES meter", ["a", null, "=b"]],
  serial: ["LONG REFERENCES meter", [7, "9007199254740993", null]],
};

test.each(["long", "wide"])("every type imports back from %s CSV", async (layout) => {
  const [source, copy, ids, names] = [`${layout}Source`, `${layout}Copy`, ["=x", "a,b"], Object.keys(KINDS)];
  const columns = names.map((name) => `${name} ${KINDS[name][0]}`).join(", ");
  await server.ddl(`CREATE TABLE ${source} (${columns}); CREATE TABLE ${copy} (${columns})`);
  const paths = ids.flatMap((id) => names.map((name) => [id, name]));
  for (const [i, [id, name]] of paths.entries()) {
    const values = KINDS[name][1];
    await server.write(
      `${source}/${id}/${name}`,
      steps(values.length, HOUR / 4, Date.UTC(2025, 9, 26) + (i % 5)),
      values,
    );
  }
  const file = join(emptyFolder(), "file.csv");
  writeFileSync(file, await exported(source, "--layout", layout, "--zone", "Europe/London"));
  const args = layout === "long" ? ["--component-column", "component"] : ["--wide"];
  const outcome = await run("import", file, "--template", copy, "--time-column", "time", ...args);
  expect(outcome).toMatchObject({ code: 0, stderr: "" });
  expect(await exported(copy, "--format", "jsonl")).toBe(await exported(source, "--format", "jsonl"));
  for (const [id, name] of paths) {
    expect(await server.read(`${copy}/${id}/${name}`), name).toEqual(await server.read(`${source}/${id}/${name}`));
  }
});
