import type { Options, Scenario } from "k6/options";
import type { Plan } from "../../load/workload.ts";

if (!__ENV.PLAN) throw new Error("Run the scenarios with `npm run load`, which starts their server.");

export const plan: Plan = JSON.parse(__ENV.PLAN);

type Thresholds = Record<string, string[]>;

/** A smoke run keeps only the thresholds on values. */
export function optionsOf(scenarios: Record<string, Scenario>, timing: Thresholds, values: Thresholds = {}): Options {
  return {
    scenarios,
    thresholds: { checks: ["rate==1"], ...values, ...(plan.isSmoke ? {} : timing) },
    summaryTrendStats: ["med", "p(99)"],
    // k6 shares the cores with the server, and tags cost it time on every request.
    systemTags: [],
    teardownTimeout: "5m",
  };
}

/** Starts iterations on time, however slow the answers, so that a stall shows in the percentiles. */
export const atRate = (exec: string, perSecond: number): Scenario => ({
  executor: "constant-arrival-rate",
  exec,
  rate: plan.isSmoke ? Math.ceil(perSecond / 10) : perSecond,
  duration: `${plan.seconds}s`,
  preAllocatedVUs: plan.isSmoke ? 4 : 64,
});

/** Each user sends its next request as soon as the last is answered. */
export const closedLoop = (exec: string, vus: number, seconds = plan.seconds): Scenario => ({
  executor: "constant-vus",
  exec,
  vus,
  duration: `${seconds}s`,
  gracefulStop: "2m",
});

/** The runner reads this and prints the summary. */
export const handleSummary = ({ metrics }: { metrics: object }) => ({ stdout: JSON.stringify(metrics) });
