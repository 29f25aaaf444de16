// Single-sample writes that go round the meters, and the proof that each one was stored and billed.
import execution from "k6/execution";
import { Counter, Trend } from "k6/metrics";
import { checked, expectClose, expectEqual, request, type Samples, settle, timed } from "./api.ts";
import { billedAt, hourOf, kwhAt, timeOf, writeReading } from "./meters.ts";
import { plan } from "./plan.ts";

const APPENDED = `query ($from: Instant) {
  components(template: "meter", first: ${plan.meters}) {
    nodes {
      id
      kwh: stream(name: "kwh") { samples(from: $from) { times values } }
      billed: stream(name: "billed") { samples(from: $from) { times values } }
    }
  }
}`;

interface Meter {
  id: string;
  kwh: { samples: Samples };
  billed: { samples: Samples };
}

const writeMs = new Trend("writeMs");
const settleMs = new Trend("settleMs");
/** Up for each write that is acknowledged, and down for each that is read back. */
const lostWrites = new Counter("lostWrites");

export const KEEPS_UP = { settleMs: ["max<2000"] };
export const LOSES_NOTHING = { lostWrites: ["count==0"] };

export function append(firstHour: number): void {
  const index = execution.scenario.iterationInTest;
  checked("a write is acknowledged", () => {
    writeReading(index % plan.meters, firstHour + Math.floor(index / plan.meters), writeMs);
    lostWrites.add(1);
  });
}

function expectBilled({ id, kwh, billed }: Meter): void {
  const meter = Number(id);
  expectEqual(`The billed times of meter ${id}`, String(billed.samples.times), String(kwh.samples.times));
  kwh.samples.times.map(hourOf).forEach((hour, i) => {
    expectEqual(`kwh of meter ${id}, hour ${hour}`, kwh.samples.values[i], kwhAt(meter, hour));
    expectClose(`billed of meter ${id}, hour ${hour}`, billed.samples.values[i], billedAt(meter, hour));
  });
  lostWrites.add(-kwh.samples.times.length);
}

export function verifyAppends(firstHour: number): void {
  checked("every write is stored and billed", () => {
    timed(settleMs, settle);
    const { nodes } = request<{ components: { nodes: Meter[] } }>(APPENDED, { from: timeOf(firstHour) }).components;
    nodes.forEach(expectBilled);
  });
}
