import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { version } from "@duckdb/node-api";
import { Command, InvalidArgumentError, Option } from "commander";
import { type FleetOptions, generateFleet } from "./fleet.ts";
import { loadHeadrace } from "./load-headrace.ts";
import { type Measure, tableOf } from "./measures.ts";
import { loadPeer, openPeer, type Peer } from "./peer.ts";
import type { Section } from "./section.ts";
import { functions } from "./sections/functions.ts";
import { ingest } from "./sections/ingest.ts";
import { live } from "./sections/live.ts";
import { rollups } from "./sections/rollups.ts";
import { storedToStored } from "./sections/stored-to-stored.ts";
import { width } from "./sections/width.ts";
import { embeddedStorage, postgresStorage, type Storage } from "./storage.ts";

const SECTIONS: Section[] = [ingest, ...storedToStored, rollups, live, functions, width];

interface Options extends FleetOptions {
  runs: number;
  only?: string[];
}

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

async function report(options: Options, storage: Storage, peer: Peer): Promise<void> {
  const fleet = generateFleet(options);
  console.log(
    `Headrace on ${storage.name}; DuckDB ${version()}; Node ${process.version}; ${availableParallelism()} cores`,
  );
  console.log(
    `${options.meters} meters, ${options.customers} customers, ${options.days} days, seed ${options.seed}: ` +
      `${fleet.samples.toLocaleString("en")} samples`,
  );
  const loaded = { peer: await loadPeer(peer, fleet), headrace: await loadHeadrace(storage, fleet) };
  const measures: Measure[] = [];
  for (const section of SECTIONS.filter(({ name }) => options.only?.includes(name) ?? true)) {
    measures.push(
      ...(await section.measure({ fleet, storage, peer, ingest: loaded, runs: options.runs, seed: options.seed })),
    );
  }
  console.log(`\n${tableOf(measures)}`);
}

const options = new Command("npm run bench --")
  .description(
    "Times Headrace beside DuckDB on a generated fleet, and fails unless their results are equal. " +
      "It uses a scratch database on the server that DATABASE_URL names, or else the embedded one.",
  )
  .option("--seed <n>", "the fleet's seed", positive, 1)
  .option("--meters <n>", "meters", positive, 1000)
  .option("--customers <n>", "customers", positive, 100)
  .option("--days <n>", "days of hourly readings", positive, 365)
  .option("--runs <n>", "timed runs after the first", positive, 5)
  .addOption(new Option("--only <sections...>", "the sections to run").choices(SECTIONS.map(({ name }) => name)))
  .parse()
  .opts<Options>();

const folder = await mkdtemp(join(tmpdir(), "headrace-bench-"));
try {
  const peer = await openPeer(folder);
  const storage = process.env.DATABASE_URL ? await postgresStorage(process.env.DATABASE_URL) : embeddedStorage(folder);
  try {
    await report(options, storage, peer);
  } finally {
    peer.close();
    await storage.drop();
  }
} finally {
  await rm(folder, { recursive: true });
}
