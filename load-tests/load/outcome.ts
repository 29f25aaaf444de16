import type { Metrics } from "./k6.ts";
import type { Plan } from "./workload.ts";

const MIN_WRITES_PER_QUERY = 0.5;

export interface Outcome {
  scenario: string;
  checks: number;
  figures: Record<string, number>;
  failures: string[];
}

const rounded = (value = 0): number => Math.round(value * 10) / 10;

function failedThresholds(metrics: Metrics): string[] {
  return Object.entries(metrics).flatMap(([name, { thresholds = {} }]) =>
    Object.entries(thresholds).flatMap(([rule, { ok }]) => (ok ? [] : [`${name} ${rule}`])),
  );
}

/** The scenarios' own timings are the metrics whose names end in "Ms". */
function timings(metrics: Metrics): Record<string, number> {
  const names = Object.keys(metrics).filter((name) => name.endsWith("Ms"));
  return Object.fromEntries(
    names
      .sort()
      .flatMap((name) => ["med", "p(99)"].map((stat) => [`${name} ${stat}`, rounded(metrics[name]?.values[stat])])),
  );
}

export function outcomeOf(scenario: string, metrics: Metrics, plan: Plan): Outcome {
  const checks = metrics.checks?.values.passes ?? 0;
  const failures = failedThresholds(metrics);
  if (checks === 0) failures.push("no check passed");
  if (scenario !== "write-rate") return { scenario, checks, figures: timings(metrics), failures };

  // A k6 threshold cannot compare two metrics.
  const perSecond = (name: string): number => rounded((metrics[name]?.values.count ?? 0) / plan.seconds);
  const figures = { writesPerSecond: perSecond("timedWrites"), queriesPerSecond: perSecond("timedQueries") };
  const ratio = figures.writesPerSecond / figures.queriesPerSecond;
  if (!plan.isSmoke && !(ratio >= MIN_WRITES_PER_QUERY)) {
    failures.push(`writes per query ${ratio.toFixed(2)}, under ${MIN_WRITES_PER_QUERY}`);
  }
  return { scenario, checks, figures, failures };
}

export function summaryOf({ scenario, checks, figures, failures }: Outcome): string {
  return [
    `${failures.length === 0 ? "ok  " : "FAIL"} ${scenario}: ${checks.toLocaleString("en")} checks passed`,
    ...Object.entries(figures).map(([name, value]) => `       ${name}: ${value.toLocaleString("en")}`),
    ...failures.map((failure) => `       failed: ${failure}`),
  ].join("\n");
}

/** One scenario's figures stand alone, and those of several go under their names. */
export function jsonOf(outcomes: Outcome[]): string {
  const byScenario = Object.fromEntries(outcomes.map(({ scenario, figures }) => [scenario, figures]));
  return JSON.stringify(outcomes.length === 1 ? outcomes[0]?.figures : byScenario);
}
