// One customer's meters, each with its latest reading, a week of daily totals and a chart of its bill.
import execution from "k6/execution";
import { Trend } from "k6/metrics";
import { customerOf, indexes, METERS_PER_CUSTOMER } from "../../load/workload.ts";
import { checked, expectClose, expectEqual, request, type Sample, type Samples } from "./api.ts";
import { billedAt, hourOf, kwhAt, timeOf } from "./meters.ts";
import { plan } from "./plan.ts";

const DASHBOARD = `query ($customer: String!, $to: Instant) {
  components(template: "meter", linkedTo: { template: "customer", component: $customer, link: "customerId" }) {
    nodes {
      id
      kwh: stream(name: "kwh") {
        latest { time value }
        week: samples(cycle: "day", last: 7, to: $to) { times values }
      }
      billed: stream(name: "billed") { chart: downsampled(width: 100, to: $to) { times values } }
    }
  }
}`;

interface Meter {
  id: string;
  kwh: { latest: Sample; week: Samples };
  billed: { chart: Samples };
}

const dashboardMs = new Trend("dashboardMs");
const seededHours = plan.days * 24;

function expectRight({ id, kwh: { latest, week }, billed: { chart } }: Meter): void {
  const meter = Number(id);
  expectEqual(`The latest of meter ${id}`, latest.value, kwhAt(meter, hourOf(latest.time)));
  for (const day of indexes(7)) {
    const firstHour = seededHours - (7 - day) * 24;
    const total = indexes(24).reduce((sum, hour) => sum + kwhAt(meter, firstHour + hour), 0);
    expectEqual(`The start of day ${day} of meter ${id}`, week.times[day], timeOf(firstHour));
    expectClose(`Day ${day} of meter ${id}`, week.values[day], total);
  }
  expectEqual(`The chart's start for meter ${id}`, chart.times[0], timeOf(0));
  expectEqual(`The chart's end for meter ${id}`, chart.times.at(-1), timeOf(seededHours - 1));
  // k6 is too slow to check every point without starving the server.
  for (let i = 0; i < chart.times.length; i += 23) {
    expectClose(`Point ${i} of meter ${id}`, chart.values[i], billedAt(meter, hourOf(chart.times[i] ?? Number.NaN)));
  }
}

export function readDashboard(): void {
  const customer = execution.scenario.iterationInTest % (plan.meters / METERS_PER_CUSTOMER);
  checked("a dashboard is right", () => {
    const variables = { customer: String(customer), to: timeOf(seededHours) };
    const { nodes } = request<{ components: { nodes: Meter[] } }>(DASHBOARD, variables, dashboardMs).components;
    expectEqual(`The meters of customer ${customer}`, nodes.length, METERS_PER_CUSTOMER);
    for (const meter of nodes) {
      expectEqual(`The customer of meter ${meter.id}`, customerOf(Number(meter.id)), customer);
      expectRight(meter);
    }
  });
}
