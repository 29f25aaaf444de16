// Writes and dashboards go on while a new column is derived over the whole fleet, again and again.
import { Trend } from "k6/metrics";
import { checked, expectClose, expectEqual, request, type Samples, settle, timed } from "./support/api.ts";
import { KEEPS_UP, LOSES_NOTHING } from "./support/appends.ts";
import { kwhAt, timeOf } from "./support/meters.ts";
import { atRate, closedLoop, optionsOf, plan } from "./support/plan.ts";

export { append, verifyAppends as teardown } from "./support/appends.ts";
export { readDashboard } from "./support/dashboards.ts";
export { firstFreeHour as setup } from "./support/meters.ts";
export { handleSummary } from "./support/plan.ts";

const CARBON_PER_KWH = 0.2;
const ADD = `ADD COLUMN carbon DOUBLE DERIVED AS 'kwh * ${CARBON_PER_KWH}' DEPENDS ON (kwh FROM kwh)`;
const APPLY = "mutation ($sql: String!) { ddlApply(sql: $sql) { statements } }";
const CARBON = `query ($to: Instant) {
  components(template: "meter", first: ${plan.meters}) {
    nodes { id stream(name: "carbon") { first: samples(first: 1) { values } last: samples(last: 1, to: $to) { values } } }
  }
}`;

interface Meter {
  id: string;
  stream: Record<"first" | "last", Pick<Samples, "values">>;
}

const backfillMs = new Trend("backfillMs");

export const options = optionsOf(
  { author: closedLoop("backfill", 1), meters: atRate("append", 100), customers: atRate("readDashboard", 5) },
  { writeMs: ["p(99)<1000"], dashboardMs: ["p(99)<1000"], backfillMs: ["max<30000"], ...KEEPS_UP },
  LOSES_NOTHING,
);

const alter = (change: string): unknown => request(APPLY, { sql: `ALTER TABLE meter ${change}` });

export function backfill(): void {
  const hours = plan.days * 24;
  checked("a backfill is right", () => {
    timed(backfillMs, () => {
      alter(ADD);
      settle();
    });
    const { nodes } = request<{ components: { nodes: Meter[] } }>(CARBON, { to: timeOf(hours) }).components;
    alter("DROP COLUMN carbon");
    expectEqual("The number of meters", nodes.length, plan.meters);
    for (const { id, stream } of nodes) {
      expectClose(`The first row of meter ${id}`, stream.first.values[0], kwhAt(Number(id), 0) * CARBON_PER_KWH);
      expectClose(`The last row of meter ${id}`, stream.last.values[0], kwhAt(Number(id), hours - 1) * CARBON_PER_KWH);
    }
  });
}
