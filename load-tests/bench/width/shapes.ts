// Workloads unlike the fleet. Each begins with the stream `v` of gauge 0, which is the one appended to.
import {
  follow,
  heldAt,
  hourly,
  irregular,
  listOf,
  longDecimal,
  type Random,
  reading,
  readingsOf,
  type Series,
  steps,
  total,
  valueAt,
} from "./series.ts";

export interface Shape {
  name: string;
  /** What `generate` is given. */
  sizes: { small: number; large: number };
  /** The written columns of each template. */
  tables: Record<string, string>;
  zone?: string;
  generate(random: Random, size: number): Series[];
  /** Derived columns, of which the one named `d` is checked on component 0. Without them, `v` of gauge 0 is. */
  derived?: { template: string; columns: string[] };
  expected(data: Series[], time: number): number;
  /** The times of the checked stream's rows, if they are not those of `v` of gauge 0. */
  rows?(data: Series[]): number[];
  /** The template and stream that are imported, if not the gauges' readings. */
  imported?: string;
  /** Reads to time, each through the API and the command. */
  reads?: "samples" | "drill-into";
}

const HOURLY = "v DOUBLE INTERVAL BASE_CYCLE 'hour'";
const TO_SITE = "siteId STRING REFERENCES site";
const ZONE = "America/New_York";
const RATE = "rate DOUBLE";

const own = (data: Series[], time: number): number => follow(data, ["v"], time);
const onGauge = (...columns: string[]) => ({ template: "gauge", columns });
const onSite = (...columns: string[]) => ({ template: "site", columns });
const oneSite = (gauges: number): Series[] => [
  ...steps("gauge.siteId", { components: gauges }, () => "0"),
  ...steps("site.rate", { components: 1 }, () => 1),
];

const scaled = {
  tables: { gauge: HOURLY },
  derived: onGauge("d DOUBLE DERIVED AS 'x * 1.5 + 1' DEPENDS ON (x FROM v)"),
  expected: (data: Series[], time: number) => own(data, time) * 1.5 + 1,
};

const fanIn = (name: string, fill: string, value: typeof valueAt): Shape => ({
  name,
  sizes: { small: 100, large: 10_000 },
  tables: { gauge: `v DOUBLE, ${TO_SITE}`, site: RATE },
  generate: (random, samples) => [...irregular(random, samples), ...oneSite(100)],
  derived: onSite(`d DOUBLE DERIVED DEPENDS ON (x VIA gauge(siteId).v FAN SUM ${fill})`),
  expected: (data, time) => total(readingsOf(data).map((series) => value(series, time))),
  rows: (data) => [...new Set(readingsOf(data).flatMap(({ times }) => times))].sort((a, b) => a - b),
});

const localMonth = new Intl.DateTimeFormat("en", { timeZone: ZONE, year: "numeric", month: "numeric" });

/** New York's month begins four or five hours after UTC's. */
function monthStart(time: number): number {
  const [month = 0, year = 0] = localMonth.format(time).split("/").map(Number);
  const early = Date.UTC(year, month - 1, 1, 4);
  return localMonth.format(early) === localMonth.format(time) ? early : Date.UTC(year, month - 1, 1, 5);
}

export const manyComponents: Shape = {
  ...scaled,
  name: "components",
  sizes: { small: 1_000, large: 100_000 },
  generate: (random, gauges) => hourly(random, gauges, 10),
};

export const oneCustomer: Shape = {
  name: "one-customer",
  sizes: { small: 100, large: 10_000 },
  tables: { gauge: `${HOURLY} ROLLUP SUM, ${TO_SITE}`, site: RATE },
  generate: (random, gauges) => [...hourly(random, gauges, 168), ...oneSite(gauges)],
  derived: onSite("d DOUBLE DERIVED DEPENDS ON (x VIA gauge(siteId).v FAN SUM)"),
  expected: (data, time) => total(readingsOf(data).map((series) => valueAt(series, time))),
};

export const changingLink: Shape = {
  name: "changing-link",
  sizes: { small: 100, large: 10_000 },
  tables: { gauge: `${HOURLY}, ${TO_SITE}`, site: RATE },
  generate: (random, changes) => [
    ...hourly(random, 1, changes * 10),
    ...steps("gauge.siteId", { components: 1, changes, hours: 10 }, (i) => String(2 * random(50) + (i % 2))),
    ...steps("site.rate", { components: 100, changes: 4, hours: changes * 2 }, () => reading(random)),
  ],
  derived: onGauge("d DOUBLE DERIVED AS 'x * r' DEPENDS ON (x FROM v, r VIA siteId.site.rate)"),
  expected: (data, time) => own(data, time) * follow(data, ["siteId", "rate"], time),
  imported: "gauge.siteId",
};

export const SHAPES: Shape[] = [
  {
    ...scaled,
    name: "irregular",
    sizes: { small: 100, large: 10_000 },
    tables: { gauge: "v DOUBLE" },
    generate: irregular,
  },
  fanIn("fan-unfilled", "NO_FILL_FORWARD", valueAt),
  fanIn("fan-filled", "FILL_FORWARD", heldAt),
  {
    ...scaled,
    name: "long-decimals",
    sizes: { small: 100, large: 10_000 },
    generate: (random, hours) => hourly(random, 100, hours, longDecimal),
  },
  oneCustomer,
  manyComponents,
  changingLink,
  {
    name: "three-hops",
    sizes: { small: 10, large: 1_000 },
    tables: {
      gauge: `${HOURLY}, ${TO_SITE}`,
      site: "districtId STRING REFERENCES district",
      district: "regionId STRING REFERENCES region",
      region: RATE,
    },
    generate: (random, gauges) => [
      ...hourly(random, gauges, 1000),
      ...steps("gauge.siteId", { components: gauges, changes: 3, hours: 330 }, () => String(random(100))),
      ...steps("site.districtId", { components: 100, changes: 3, hours: 290 }, () => String(random(20))),
      ...steps("district.regionId", { components: 20, changes: 3, hours: 370 }, () => String(random(5))),
      ...steps("region.rate", { components: 5, changes: 4, hours: 250 }, () => reading(random)),
    ],
    derived: onGauge(
      "d DOUBLE DERIVED AS 'x * r' DEPENDS ON (x FROM v, r VIA siteId.site.districtId.district.regionId.region.rate)",
    ),
    expected: (data, time) => own(data, time) * follow(data, ["siteId", "districtId", "regionId", "rate"], time),
  },
  {
    name: "ten-derived",
    sizes: { small: 100, large: 10_000 },
    tables: { gauge: HOURLY },
    generate: (random, hours) => hourly(random, 100, hours),
    derived: onGauge(
      ...listOf(10, (i) => `d${i < 9 ? i : ""} DOUBLE DERIVED AS 'x + 1' DEPENDS ON (x FROM ${i ? `d${i - 1}` : "v"})`),
    ),
    expected: (data, time) => own(data, time) + 10,
  },
  {
    name: "local-months",
    sizes: { small: 2, large: 200 },
    tables: { gauge: `${HOURLY} ROLLUP SUM` },
    zone: ZONE,
    generate: (random, gauges) => hourly(random, gauges, 8760),
    derived: onGauge("d DOUBLE INTERVAL BASE_CYCLE 'month' DERIVED DEPENDS ON (x FROM v)"),
    expected: ([series], month) =>
      total(series?.times.map((time, i) => (monthStart(time) === month ? Number(series.values[i]) : 0)) ?? []),
    rows: ([series]) => [...new Set(series?.times.map(monthStart))],
  },
  {
    name: "read",
    sizes: { small: 10_000, large: 1_000_000 },
    tables: { gauge: HOURLY },
    generate: (random, hours) => hourly(random, 1, hours),
    expected: own,
    reads: "samples",
  },
  {
    ...scaled,
    name: "drill-into",
    sizes: { small: 1_000, large: 100_000 },
    generate: (random, hours) => hourly(random, 1, hours),
    reads: "drill-into",
  },
];
