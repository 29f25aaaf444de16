import type { Trend } from "k6/metrics";
import { customerOf, HOUR_MS, rateOf, reading, START } from "../../load/workload.ts";
import { expectEqual, request, type Sample } from "./api.ts";
import { plan } from "./plan.ts";

const WRITE = "mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }";
const LATEST = `{ components(template: "meter", first: ${plan.meters}) { nodes { stream(name: "kwh") { latest { time } } } } }`;

export const timeOf = (hour: number): number => START + hour * HOUR_MS;
export const hourOf = (time: string | number): number => (new Date(time).getTime() - START) / HOUR_MS;
export const kwhAt = (meter: number, hour: number): number => reading(plan.seed, meter, hour);
export const billedAt = (meter: number, hour: number): number => kwhAt(meter, hour) * rateOf(customerOf(meter));

/** The hour after all that was seeded, or written by an earlier scenario. */
export function firstFreeHour(): number {
  const { nodes } = request<{ components: { nodes: { stream: { latest: Sample } }[] } }>(LATEST).components;
  return 1 + Math.max(...nodes.map(({ stream }) => hourOf(stream.latest.time)));
}

export function writeReading(meter: number, hour: number, timing?: Trend): void {
  const ref = { template: "meter", component: String(meter), stream: "kwh" };
  const series = [{ ref, times: [timeOf(hour)], values: [kwhAt(meter, hour)] }];
  expectEqual("count", request<{ samplesWrite: { count: number } }>(WRITE, { series }, timing).samplesWrite.count, 1);
}
