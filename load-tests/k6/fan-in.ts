// Derives a site's total from its sensors again, and reads all of it as one page.
import { Trend } from "k6/metrics";
import { indexes, SENSORS } from "../load/workload.ts";
import { checked, expectEqual, request, type Samples, settle, timed } from "./support/api.ts";
import { averagePower, expectMinutes } from "./support/minutes.ts";
import { closedLoop, optionsOf, plan } from "./support/plan.ts";

export { handleSummary } from "./support/plan.ts";

const REDERIVE = 'mutation { derivationsRederive(template: "site", stream: "total") { count } }';
const TOTAL = `{
  stream(ref: { template: "site", component: "0", stream: "total" }) { samples(first: ${plan.minutes}) { times values } }
}`;

const deriveMs = new Trend("deriveMs");
const readMs = new Trend("readMs");

export const options = optionsOf(
  { analyst: closedLoop("fanIn", 1) },
  { deriveMs: ["p(99)<5000"], readMs: ["p(99)<3000"] },
);

export function fanIn(): void {
  checked("a fan-in is right", () => {
    timed(deriveMs, () => {
      expectEqual("count", request<{ derivationsRederive: { count: number } }>(REDERIVE).derivationsRederive.count, 1);
      settle();
    });
    const { stream } = request<{ stream: { samples: Samples } }>(TOTAL, {}, readMs);
    expectMinutes(stream.samples, (minute) =>
      indexes(SENSORS).reduce((sum, sensor) => sum + averagePower(sensor, minute), 0),
    );
  });
}
