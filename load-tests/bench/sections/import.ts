// `headrace import` of the fleet's readings as one long CSV file, beside COPY of that file into a keyed table.
import { deepStrictEqual } from "node:assert";
import { execFile } from "node:child_process";
import { createReadStream } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import postgres from "postgres";
import { writeStamp } from "../../../api/time/stamps.ts";
import { type Fleet, HOUR_MS } from "../fleet.ts";
import { type Measure, timeMs } from "../measures.ts";
import { type Section, skipped } from "../section.ts";
import { COMMAND, withServer } from "../server.ts";
import { type Storage, withStorage } from "../storage.ts";

const ORDERS = ["by meter", "by time"] as const;
const BUDGET_MIB = 512;

/** Has the command print its own use as it ends. `maxRSS` would count the process that it was forked from. */
const REPORT_USE = `data:text/javascript,${encodeURIComponent(`
  import { readFileSync, writeSync } from "node:fs";
  process.on("exit", () => {
    const { user, system } = process.cpuUsage();
    const peakKiB = /VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
    writeSync(1, JSON.stringify({ cpuMs: (user + system) / 1000, peakMiB: peakKiB / 1024 }));
  });`)}`;

function* csvOf({ meters, start, end }: Fleet, order: (typeof ORDERS)[number]): Generator<string> {
  const stamps = Array.from({ length: (end - start) / HOUR_MS }, (_, hour) => writeStamp(start + hour * HOUR_MS));
  function line(id: number, hour: number): string {
    const value = meters[id]?.readings[hour];
    return Number.isNaN(value) ? "" : `${id},${stamps[hour]},${value}\n`;
  }
  yield "meter,time,kwh\n";
  if (order === "by meter") for (const id of meters.keys()) yield stamps.map((_, hour) => line(id, hour)).join("");
  else for (const hour of stamps.keys()) yield meters.map((_, id) => line(id, hour)).join("");
}

/** The count of readings, and their sum in thousandths, which is exact. */
type Totals = [count: number, thousandths: number];

function addTo(totals: Totals, values: Iterable<number>): Totals {
  for (const value of values) {
    if (Number.isNaN(value)) continue;
    totals[0]++;
    totals[1] += Math.round(value * 1000);
  }
  return totals;
}

async function timeCopy({ environment }: Storage, file: string, expected: Totals): Promise<number> {
  const sql = postgres(environment.DATABASE_URL as string, { max: 1 });
  try {
    await sql`CREATE TABLE kwh (meter integer, time timestamptz, value double precision, PRIMARY KEY (meter, time))`;
    const elapsedMs = await timeMs(async () =>
      pipeline(createReadStream(file), await sql`COPY kwh FROM STDIN (FORMAT csv, HEADER)`.writable()),
    );
    const [stored] = await sql`SELECT count(*), sum(round(value * 1000)) FROM kwh`.values();
    deepStrictEqual(stored?.map(Number), expected);
    return elapsedMs;
  } finally {
    await sql.end();
  }
}

const timeImport = (storage: Storage, file: string, fleet: Fleet, expected: Totals) =>
  withServer(storage, async (client) => {
    await client.applyAndSettle("CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour')");
    const layout = "--template meter --component-column meter --time-column time --stream kwh".split(" ");
    const command = ["--import", REPORT_USE, COMMAND, "import", file, ...layout, "--url", client.url];
    const began = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, command);
    const elapsedMs = performance.now() - began;
    const stored: Totals = [0, 0];
    for (const id of fleet.meters.keys()) {
      addTo(stored, (await client.read({ template: "meter", component: String(id), stream: "kwh" })).values);
    }
    deepStrictEqual(stored, expected);
    const use: { cpuMs: number; peakMiB: number } = JSON.parse(stdout.slice(stdout.lastIndexOf("{")));
    return { elapsedMs, ...use };
  });

export const importing: Section = {
  name: "import",
  async measure(bench) {
    if (!bench.postgresUrl) return skipped("import", "it needs DATABASE_URL");
    if (process.platform !== "linux") return skipped("import", "it reads Linux's /proc");
    const fleet = bench.fleet();
    const expected = fleet.meters.reduce<Totals>((totals, { readings }) => addTo(totals, readings), [0, 0]);
    const file = join(bench.folder, "import.csv");
    const measures: Measure[] = [];
    for (const order of ORDERS) {
      await writeFile(file, csvOf(fleet, order));
      const copyMs = await withStorage(bench, (storage) => timeCopy(storage, file, expected));
      const ours = await withStorage(bench, (storage) => timeImport(storage, file, fleet, expected));
      const name = `import of ${fleet.samples.toLocaleString("en")} rows, ${order}`;
      console.log(`${name}: count and sum are right; the command used ${Math.round(ours.cpuMs)} ms of CPU`);
      measures.push(
        {
          name,
          server: "fresh",
          unit: "ms",
          headrace: ours.elapsedMs,
          against: { name: "CSV COPY, keyed table", value: copyMs },
          goal: { timesFaster: 6 },
        },
        {
          name: `the importer's peak memory, ${order}`,
          server: "fresh",
          unit: "MiB",
          headrace: ours.peakMiB,
          against: { name: "the budget", value: BUDGET_MIB },
          goal: { atMost: 1 },
        },
      );
    }
    await rm(file);
    return measures;
  },
};
