import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { MAX_DERIVATION_INTVLS } from "../../api/limits.ts";
import type { Client } from "../bench/client.ts";
import { withServer } from "../bench/server.ts";
import { embeddedStorage, postgresStorage } from "../bench/storage.ts";
import { hasK6, INSTALL_ADVICE, runK6 } from "./k6.ts";
import { jsonOf, type Outcome, outcomeOf, summaryOf } from "./outcome.ts";
import { seed } from "./seed.ts";

const SCENARIOS = ["ingest", "dashboard", "rollup", "fan-in", "subscribers", "backfill", "write-rate"];
const FULL = { meters: 1000, days: 365, minutes: MAX_DERIVATION_INTVLS, seconds: 20, isSmoke: false };
const SMOKE = { meters: 20, days: 14, minutes: 5000, seconds: 2, isSmoke: true };

interface Options {
  seed: number;
  only?: string[];
  smoke?: boolean;
  json?: boolean;
}

function seedOf(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number of up to nine digits.");
  return Number(text);
}

async function run(client: Client, options: Options): Promise<void> {
  const plan = { ...(options.smoke ? SMOKE : FULL), seed: options.seed, url: client.url };
  const report = options.json ? console.error : console.log;
  await seed(client, plan);
  const outcomes: Outcome[] = [];
  for (const scenario of SCENARIOS.filter((name) => options.only?.includes(name) ?? true)) {
    const outcome = outcomeOf(scenario, await runK6(scenario, plan), plan);
    report(summaryOf(outcome));
    outcomes.push(outcome);
  }
  if (options.json) console.log(jsonOf(outcomes));
  if (outcomes.some(({ failures }) => failures.length > 0)) process.exitCode = 1;
}

const command = new Command("npm run load --")
  .description(
    "Runs the k6 scenarios against a seeded server on 127.0.0.1, and fails if a threshold does. " +
      "It uses a scratch database on the server that DATABASE_URL names, or else the embedded one.",
  )
  .addOption(new Option("--only <scenarios...>", "the scenarios to run").choices(SCENARIOS))
  .option("--seed <n>", "the data's seed", seedOf, 1)
  .option("--smoke", "a few seconds each on small data, with value checks but no timing thresholds")
  .option("--json", "print the figures as JSON, and the summary on stderr")
  .parse();
if (!hasK6()) command.error(INSTALL_ADVICE);

const folder = await mkdtemp(join(tmpdir(), "headrace-load-"));
try {
  const storage = process.env.DATABASE_URL ? await postgresStorage(process.env.DATABASE_URL) : embeddedStorage(folder);
  try {
    await withServer(storage, (client) => run(client, command.opts<Options>()));
  } finally {
    await storage.drop();
  }
} finally {
  await rm(folder, { recursive: true });
}
