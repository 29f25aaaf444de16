// Rolls a sensor's whole history up into one page of minutes.
import execution from "k6/execution";
import { Trend } from "k6/metrics";
import { SENSORS } from "../load/workload.ts";
import { checked, request, type Samples } from "./support/api.ts";
import { averagePower, expectMinutes } from "./support/minutes.ts";
import { closedLoop, optionsOf, plan } from "./support/plan.ts";

export { handleSummary } from "./support/plan.ts";

const ROLLUP = `query ($sensor: String!) {
  stream(ref: { template: "sensor", component: $sensor, stream: "power" }) {
    samples(cycle: "minute", function: AVG, first: ${plan.minutes}) { times values }
  }
}`;

const rollupMs = new Trend("rollupMs");

export const options = optionsOf({ analysts: closedLoop("rollUp", 2) }, { rollupMs: ["p(99)<3000"] });

export function rollUp(): void {
  const sensor = execution.scenario.iterationInTest % SENSORS;
  checked("a rollup is right", () => {
    const { stream } = request<{ stream: { samples: Samples } }>(ROLLUP, { sensor: String(sensor) }, rollupMs);
    expectMinutes(stream.samples, (minute) => averagePower(sensor, minute));
  });
}
