import { availableParallelism } from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import { withBench } from "./bench.ts";
import { MUTATIONS, type Mutation } from "./everyday/in-headrace.ts";
import type { FleetOptions } from "./fleet.ts";
import type { Measure } from "./measures.ts";
import type { Bench, Section } from "./section.ts";
import { appends } from "./sections/appends.ts";
import { bigJobs } from "./sections/big-jobs.ts";
import { chain } from "./sections/chain.ts";
import { compute } from "./sections/compute.ts";
import { devices } from "./sections/devices.ts";
import { embedded } from "./sections/embedded.ts";
import { everyday, everydayGrowth } from "./sections/everyday.ts";
import { exporting } from "./sections/export.ts";
import { functions } from "./sections/functions.ts";
import { importing } from "./sections/import.ts";
import { ingest } from "./sections/ingest.ts";
import { k6 } from "./sections/k6.ts";
import { latency } from "./sections/latency.ts";
import { live } from "./sections/live.ts";
import { memory } from "./sections/memory.ts";
import { newColumn } from "./sections/new-column.ts";
import { parallel } from "./sections/parallel.ts";
import { rollups } from "./sections/rollups.ts";
import { scaling } from "./sections/scaling.ts";
import { scripts } from "./sections/scripts.ts";
import { servers } from "./sections/servers.ts";
import { storedToStored } from "./sections/stored-to-stored.ts";
import { width } from "./sections/width.ts";
import { lineOf, tableOf } from "./table.ts";

const BY_DEFAULT: Section[] = [
  everyday,
  everydayGrowth,
  ...storedToStored,
  newColumn,
  appends,
  chain,
  bigJobs,
  parallel,
  ingest,
  importing,
  k6,
  live,
  memory,
  embedded,
  compute,
  scaling,
  latency,
  scripts,
];
const SECTIONS: Section[] = [...BY_DEFAULT, servers, devices, rollups, functions, width, exporting];

interface Options extends FleetOptions {
  runs: number;
  shrink: number;
  everydayMeters: number;
  rounds: number;
  through: Mutation[];
  profile?: string;
  only?: string[];
  all?: true;
}

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

async function report(bench: Bench, sections: Section[]): Promise<void> {
  const { meters, customers, days, seed } = bench.sizes;
  console.log(`Headrace on ${bench.storage.name}; Node ${process.version}; ${availableParallelism()} cores`);
  console.log(`${meters} meters, ${customers} customers, ${days} days, seed ${seed}`);
  const measures: Measure[] = [];
  for (const section of sections) {
    const began = performance.now();
    const measured = await section.measure(bench);
    measures.push(...measured);
    for (const measure of measured) console.log(`  ${lineOf(measure)}`);
    console.log(`${section.name} took ${Math.round((performance.now() - began) / 1000)} s`);
  }
  if (measures.length > 0) console.log(`\n${tableOf(measures)}`);
}

const { runs, shrink, everydayMeters, rounds, through, profile, only, all, ...sizes } = new Command("npm run bench --")
  .description(
    "Measures Headrace against each of its speed goals on a generated fleet, and fails if a result is wrong. " +
      "It uses scratch databases on the server that DATABASE_URL names, or else the embedded one.",
  )
  .option("--seed <n>", "the seed of all data", positive, 1)
  .option("--meters <n>", "meters", positive, 1000)
  .option("--customers <n>", "customers", positive, 100)
  .option("--days <n>", "days of hourly readings", positive, 365)
  .option("--runs <n>", "timed runs after the first", positive, 5)
  .option("--shrink <n>", "divide the sizes of new-column, appends, chain and big-jobs by this", positive, 1)
  .option("--everyday-meters <n>", "meters of the everyday load", positive, 20_000)
  .option("--rounds <n>", "timed rounds of the everyday load", positive, 72)
  .addOption(new Option("--through <mutations...>", "how its readings are sent").choices(MUTATIONS).default(MUTATIONS))
  .option("--profile <folder>", "keep CPU profiles of the server during those rounds")
  .addOption(new Option("--only <sections...>", "the sections to run").choices(SECTIONS.map(({ name }) => name)))
  .option("--all", "also the sections that measure no goal")
  .parse()
  .opts<Options>();

const chosen = only ? SECTIONS.filter(({ name }) => only.includes(name)) : all ? SECTIONS : BY_DEFAULT;
const load = { meters: everydayMeters, rounds, mutations: through, profileFolder: profile };
const shrunk = (size: number): number => Math.ceil(size / shrink);
await withBench({ sizes, runs, shrunk, everyday: load }, (bench) => report(bench, chosen));
