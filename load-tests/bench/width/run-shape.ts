// Takes one shape at one size through the API and the command, and leaves no table behind.
import { ok } from "node:assert/strict";
import { join } from "node:path";
import { connect } from "../../../api/client/client.ts";
import { MAX_DRILL_ROWS } from "../../../api/limits.ts";
import type { Client } from "../client.ts";
import { checkRows, checkStored, checkValue, type Expected, type Rows, readRows } from "./check.ts";
import { headrace, writeCsv } from "./command.ts";
import { HOUR_MS, heldAt, type Series, total } from "./series.ts";
import type { Shape } from "./shapes.ts";

const DRILL = `query ($ref: StreamRef!, $first: Int!) {
  stream(ref: $ref) { derivation { drillInto(first: $first) { times values: result variables { name values } } } } }`;

/** Times the work and prints its row. */
export type Timed = <T>(step: string, samples: number, work: () => Promise<T>) => Promise<T>;

export interface Case {
  client: Client;
  shape: Shape;
  data: Series[];
  timed: Timed;
  folder: string;
}

export const samplesIn = (data: Series[]): number => total(data.map(({ times }) => times.length));

/** The longest shapes run centuries into the future. */
export const createTables = ({ tables, zone = "UTC" }: Shape): string =>
  Object.entries(tables)
    .map(
      ([template, columns]) =>
        `CREATE TABLE ${template} (${columns}) WITH (TIMEZONE_ID = '${zone}', AHEAD = 'P10000Y')`,
    )
    .join(";");

export const addColumns = ({ derived }: Shape): string =>
  derived?.columns.map((column) => `ALTER TABLE ${derived.template} ADD COLUMN ${column}`).join(";") ?? "";

const dropTables = ({ tables }: Shape): string =>
  Object.keys(tables)
    .map((template) => `DROP TABLE ${template}`)
    .join(";");

export async function load(client: Client, data: Series[]): Promise<void> {
  await client.writeAll(
    data.map(({ times, ...series }) => (series.start === undefined ? { ...series, times } : series)),
  );
  await client.settle();
}

export const expectedOf = ({ derived, rows, expected }: Shape, data: Series[]): Expected => ({
  ref: { template: derived?.template ?? "gauge", component: "0", stream: derived ? "d" : "v" },
  times: rows?.(data) ?? data[0]?.times ?? [],
  valueAt: (time) => expected(data, time),
});

async function timeDeriving({ client, shape, data, timed }: Case, expected: Expected): Promise<void> {
  if (!shape.derived) return;
  const { template } = shape.derived;
  await timed("API derive", samplesIn(data), () => client.applyAndSettle(addColumns(shape)));
  await checkStored(client.url, expected);
  // In a chain, this is only the last column.
  await timed("headrace rederive", samplesIn(data), () => headrace(client.url, ["rederive", `${template}/d`]));
  await checkStored(client.url, expected);
}

async function timeSamples({ client: { url }, timed }: Case, expected: Expected): Promise<void> {
  const { ref, times } = expected;
  checkRows(expected, await timed("API read", times.length, () => readRows(url, ref)));
  const csv = await timed("headrace export", times.length, () => headrace(url, ["export"], { ...ref }));
  const cells = csv
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  checkRows(expected, { times: cells.map(([time = ""]) => Date.parse(time)), values: cells.map(([, value]) => value) });
}

async function timeDrilling({ client: { url }, timed }: Case, expected: Expected): Promise<void> {
  type Drilled = { stream: { derivation: { drillInto: Rows } } };
  const drill = () => connect(url).call<Drilled>(DRILL, { ref: expected.ref, first: MAX_DRILL_ROWS });
  checkRows(expected, (await timed("API drillInto", expected.times.length, drill)).stream.derivation.drillInto);
}

async function timeExplaining({ client: { url }, timed }: Case, expected: Expected): Promise<void> {
  const time = expected.times[expected.times.length >> 1] ?? Number.NaN;
  const words = ["explain", `${expected.ref.template}/0/d`, "--json"];
  const json = await timed("headrace explain", 1, () => headrace(url, words, { at: new Date(time).toISOString() }));
  checkValue(expected, time, JSON.parse(json).value);
}

async function timeAppend({ client, shape, data: [first, ...others], timed }: Case): Promise<void> {
  ok(first);
  const time = (first.times.at(-1) ?? Number.NaN) + HOUR_MS;
  await timed("API append", 1, () => load(client, [{ ref: first.ref, times: [time], values: [2.5] }]));
  const appended = { ...first, times: [...first.times, time], values: [...first.values, 2.5] };
  await checkStored(client.url, expectedOf(shape, [appended, ...others]));
}

async function timeImport({ client: { url }, shape, data, timed, folder }: Case): Promise<void> {
  const [template = "", stream = ""] = (shape.imported ?? "gauge.v").split(".");
  const imported = data.filter(({ ref }) => ref.template === template && ref.stream === stream);
  const file = join(folder, "import.csv");
  await writeCsv(file, imported);
  const options = { template, "component-column": "id", "time-column": "time", stream: `${stream}=value` };
  await timed("headrace import", samplesIn(imported), () => headrace(url, ["import", file], options));
  const last = imported.at(-1);
  ok(last);
  await checkStored(url, { ...last, valueAt: (time) => heldAt(last, time) });
}

export async function runShape(run: Case): Promise<void> {
  const { client, shape, data, timed } = run;
  const expected = expectedOf(shape, data);
  await client.applyAndSettle(createTables(shape));
  await timed("API load", samplesIn(data), () => load(client, data));
  await timeDeriving(run, expected);
  if (shape.reads === "samples") await timeSamples(run, expected);
  if (shape.reads === "drill-into") await timeDrilling(run, expected);
  if (shape.reads === "drill-into" || shape.derived?.template === "site") await timeExplaining(run, expected);
  await timeAppend(run);
  await client.applyAndSettle(dropTables(shape));
  await client.applyAndSettle(createTables(shape));
  await timeImport(run);
  await client.applyAndSettle(dropTables(shape));
}
