// Appends to the embedded database for a long time, and fails if its memory or its folder grows out of proportion.
import assert from "node:assert";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Command } from "commander";
import type { Client } from "../bench/client.ts";
import { median } from "../bench/measures.ts";
import { withServer } from "../bench/server.ts";
import { bytesIn, embeddedStorage } from "../bench/storage.ts";
import { indexes, reading, START } from "../load/workload.ts";

const METERS = 100;
const PER_WRITE = 20;
const READINGS = 20;
const MIB = 2 ** 20;
/** The last quarter's memory against the second's: the first is spent on warming up. */
const MOST_MEMORY_GROWTH = 1.15;
/** What the log, and the dead rows between two vacuums, may take whatever the data. */
const FIXED_BYTES = 96 * MIB;
const BYTES_PER_SAMPLE = 16;

const TABLES = `CREATE TABLE site (total DOUBLE DERIVED DEPENDS ON (x VIA meter(siteId).twice FAN SUM NO_FILL_FORWARD));
  CREATE TABLE meter (kwh DOUBLE, siteId STRING REFERENCES site, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM kwh))`;

const refOf = (meter: number, stream: string) => ({ template: "meter", component: String(meter), stream });

const residentMiB = async (pid: number) =>
  Number(/VmRSS:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;

async function appendSecond(client: Client, second: number): Promise<void> {
  for (let first = 0; first < METERS; first += PER_WRITE) {
    const sampleOf = (meter: number) => ({
      ref: refOf(meter, "kwh"),
      times: [START + second * 1000],
      values: [reading(1, meter, second)],
    });
    await Promise.all([
      client.write(indexes(PER_WRITE).map((i) => sampleOf(first + i))),
      setTimeout((1000 * PER_WRITE) / METERS),
    ]);
  }
}

async function soak(client: Client, pid: number, folder: string, minutes: number): Promise<void> {
  await client.applyAndSettle(TABLES);
  await client.request('mutation { componentsCreate(template: "site", ids: ["s"]) { count } }');
  await client.write(indexes(METERS).map((meter) => ({ ref: refOf(meter, "siteId"), times: [START], values: ["s"] })));
  const [began, bytesAtFirst] = [Date.now(), await bytesIn(folder)];
  const memory: number[] = [];
  let seconds = 0;
  for (const step of indexes(READINGS)) {
    while (Date.now() < began + ((step + 1) * minutes * 60_000) / READINGS) await appendSecond(client, seconds++);
    memory.push(await residentMiB(pid));
    const [samples, grown] = [seconds * (2 * METERS + 1), (await bytesIn(folder)) - bytesAtFirst];
    console.log(
      `${samples} samples: ${memory.at(-1)?.toFixed(0)} MiB resident, the folder ${(grown / MIB).toFixed(1)} MiB larger`,
    );
    assert(grown <= FIXED_BYTES + BYTES_PER_SAMPLE * samples, "the folder stays in proportion to its data");
  }
  await client.settle();
  const { values } = await client.read({ template: "site", component: "s", stream: "total" });
  const totalAt = (second: number) => indexes(METERS).reduce((sum, meter) => sum + 2 * reading(1, meter, second), 0);
  assert.deepEqual(values, indexes(seconds).map(totalAt));
  const growth = median(memory.slice(-READINGS / 4)) / median(memory.slice(READINGS / 4, READINGS / 2));
  console.log(
    `All ${seconds} totals are right. Memory in the last quarter is ${growth.toFixed(2)} times the second's.`,
  );
  assert(growth <= MOST_MEMORY_GROWTH, "memory stays flat");
}

const { minutes } = new Command("npm run soak --")
  .description("Appends 100 samples a second, with dependents, to an embedded database. It needs Linux.")
  .option("--minutes <n>", "for how long", Number, 60)
  .parse()
  .opts<{ minutes: number }>();

const folder = await mkdtemp(join(tmpdir(), "headrace-soak-"));
await withServer(embeddedStorage(folder), (client, pid) => soak(client, pid, folder, minutes)).finally(() =>
  rm(folder, { recursive: true }),
);
