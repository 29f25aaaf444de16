import { expect, test } from "vitest";
import {
  MAX_PAGE_TEXT,
  MAX_SAMPLES_PER_READ,
  MAX_SAMPLES_PER_REQUEST,
  MAX_SAMPLES_PER_WRITE,
  MAX_TEXT_PER_REQUEST,
} from "../../api/limits.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";
import { cappedServer, over } from "./capped.ts";

const server = await cappedServer();
await server.ddl("CREATE TABLE meter (v DOUBLE INTERVAL BASE_CYCLE 'minute' ROLLUP SUM, note STRING)");

const read = (stream: string, fields: string[]) =>
  server.call(`query ($ref: StreamRef!) { stream(ref: $ref) { ${fields.map((field, i) => `p${i}: ${field}`)} } }`, {
    ref: refOf(stream),
  });
const page = (first: number, more = "") => `samples(first: ${first} ${more}) { next }`;

test("MAX_SAMPLES_PER_WRITE", async () => {
  const write = (count: number) =>
    server.call("mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }", {
      series: [{ ref: refOf("meter/m/v"), start: 0, values: listOf(count, (i) => i % 7) }],
    });
  await expect(write(MAX_SAMPLES_PER_WRITE + 1)).rejects.toMatchObject(over("MAX_SAMPLES_PER_WRITE"));
  expect(await write(MAX_SAMPLES_PER_WRITE)).toEqual({ samplesWrite: { count: MAX_SAMPLES_PER_WRITE } });
});

test.each([
  ["MAX_SAMPLES_PER_READ", (count) => page(count), MAX_SAMPLES_PER_READ],
  ["MAX_DERIVATION_INTVLS", (count) => page(count, 'cycle: "day"'), 550_000],
  ["MAX_CHART_WIDTH", (count) => `downsampled(width: ${count}) { next }`, 10_000],
  ["MAX_PAGE_SIZE", (count) => `dependents(first: ${count}) { name }`, 1_000],
] as const)("%s", async (name, fieldOf, limit) => {
  expect(await read("meter/m/v", [fieldOf(limit)])).toHaveProperty("stream.p0");
  await expect(read("meter/m/v", [fieldOf(limit + 1)])).rejects.toMatchObject(over(name));
});

test("MAX_SAMPLES_PER_REQUEST, over aliases and kinds of read", async () => {
  const size = MAX_SAMPLES_PER_REQUEST / 11;
  const pages = listOf(11, () => page(size));
  expect(await read("meter/m/v", pages)).toHaveProperty("stream.p10.next");
  const refused = over("MAX_SAMPLES_PER_REQUEST");
  await expect(read("meter/m/v", [...pages, page(1, 'cycle: "day"')])).rejects.toMatchObject(refused);
  const many = listOf(1000, () => page(MAX_SAMPLES_PER_READ));
  await expect(read("meter/m/v", many)).rejects.toMatchObject(refused);
});

test("MAX_TEXT_PER_REQUEST", async () => {
  await server.write("meter/m/note", [0, 1], ["x".repeat(MAX_TEXT_PER_REQUEST / 100), "y"]);
  const pages = listOf(100, () => page(1));
  expect(await read("meter/m/note", pages)).toHaveProperty("stream.p99.next");
  await expect(read("meter/m/note", [...pages, page(1, "from: 1")])).rejects.toMatchObject(
    over("MAX_TEXT_PER_REQUEST"),
  );
});

test("a page with more than MAX_PAGE_TEXT is derived in shorter ones, and cannot be drilled into whole", async () => {
  const padding = "x".repeat(8000);
  const rows = (1.25 * MAX_PAGE_TEXT) / padding.length;
  await server.ddl(`CREATE TABLE wordy (
    id STRING,
    size DOUBLE DERIVED AS 'len(id + "${padding}")' DEPENDS ON (id FROM id),
    both DOUBLE DERIVED AS 'len(id + "${padding}") + coalesce(before, 0)' ALLOW_NULLS
      DEPENDS ON (id FROM id, before FROM both OFFSET -1))`);
  const times = listOf(rows, (i) => i);
  await server.write("wordy/w/id", times, times.map(String));
  await server.settle();
  const sizes = times.map((time) => [time, padding.length + String(time).length]);
  expect(await server.read("wordy/w/size")).toEqual(sizes);
  expect((await server.read("wordy/w/both")).at(-1)).toEqual([
    rows - 1,
    sizes.reduce((sum, [, size]) => sum + size, 0),
  ]);
  const drill = (first: number) => read("wordy/w/size", [`derivation { drillInto(first: ${first}) { next } }`]);
  expect(await drill(rows / 2)).toHaveProperty("stream.p0.drillInto.next");
  await expect(drill(rows)).rejects.toMatchObject(over("MAX_PAGE_TEXT"));
});
