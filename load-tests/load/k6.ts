import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import type { Plan } from "./workload.ts";

// k6 runs TypeScript itself, so the scenarios are not in dist/.
const SCENARIOS_FOLDER = new URL("load-tests/k6/", import.meta.resolve("#package.json"));
const THRESHOLD_EXIT_CODE = 99;
const environment = { ...process.env, K6_NO_USAGE_REPORT: "true" };

export const INSTALL_ADVICE =
  "k6 is not on the PATH. Install version 1 or later, for example with `brew install k6`, " +
  "or with `micromamba create -p ~/k6 -c conda-forge k6` and add ~/k6/bin to the PATH.";

export interface Metric {
  values: Record<string, number>;
  thresholds?: Record<string, { ok: boolean }>;
}

export type Metrics = Record<string, Metric>;

export const hasK6 = (): boolean => spawnSync("k6", ["version"], { env: environment }).status === 0;

/** A failed threshold is a result, and any other failure is thrown. */
export async function runK6(scenario: string, plan: Plan): Promise<Metrics> {
  const script = fileURLToPath(new URL(`${scenario}.ts`, SCENARIOS_FOLDER));
  const k6 = spawn("k6", ["run", "--quiet", "--address", "127.0.0.1:0", "-e", `PLAN=${JSON.stringify(plan)}`, script], {
    env: environment,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [summary, [code]] = await Promise.all([text(k6.stdout), once(k6, "exit")]);
  if (code !== 0 && code !== THRESHOLD_EXIT_CODE) throw new Error(`k6 ended ${scenario} with code ${code}.`);
  return JSON.parse(summary) as Metrics;
}
