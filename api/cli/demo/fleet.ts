// The made-up meters and customers that the demo bills.
import type { SeriesInput } from "../../engine/model/nouns.ts";

export const DEFINITIONS = `
CREATE TABLE meter (
  kwh        DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM UNIT 'kWh',
  customerId STRING REFERENCES customer,
  cost       DOUBLE ROLLUP SUM DERIVED AS 'kwh * rate'
             DEPENDS ON (kwh FROM kwh, rate VIA customerId.customer.rate FILL_FORWARD)
);
CREATE TABLE customer (
  rate DOUBLE,
  bill DOUBLE INTERVAL BASE_CYCLE 'month' DERIVED AS 'cost'
       DEPENDS ON (cost VIA meter(customerId).cost FAN SUM)
);`;

const YEAR_START = Date.UTC(2025, 0);
export const HOURS = 365 * 24;
const METERS_PER_CUSTOMER = 5;

export const meterId = (index: number): string => `m${index + 1}`;
export const customerId = (index: number): string => `c${index + 1}`;

/** At least two, so that a meter has somewhere to move. */
export const countCustomers = (meters: number): number => Math.max(2, Math.ceil(meters / METERS_PER_CUSTOMER));

export const linkSeries = (meter: number, customer: number, time: number): SeriesInput => ({
  ref: { template: "meter", component: meterId(meter), stream: "customerId" },
  times: [time],
  values: [customerId(customer)],
});

/** A rate for each quarter. */
export const rateSeries = (customer: number): SeriesInput => ({
  ref: { template: "customer", component: customerId(customer), stream: "rate" },
  times: [0, 3, 6, 9].map((month) => Date.UTC(2025, month)),
  values: [24, 22, 21, 25].map((cents) => (cents + (customer % 7)) / 100),
});

/** Highest in the evening and in winter, with noise that is the same in every run. */
function readings(meter: number): number[] {
  let seed = 1 + meter * 7919;
  return Array.from({ length: HOURS }, (_, hour) => {
    seed = (seed * 48_271) % 0x7fffffff;
    const daily = 1 + 0.5 * Math.cos((2 * Math.PI * (hour - 19)) / 24);
    const seasonal = 1 + 0.3 * Math.cos((2 * Math.PI * hour) / HOURS);
    return Math.round(daily * seasonal * (200 + (seed % 400))) / 1000;
  });
}

export const meterSeries = (meter: number, meters: number): SeriesInput[] => [
  linkSeries(meter, meter % countCustomers(meters), YEAR_START),
  { ref: { template: "meter", component: meterId(meter), stream: "kwh" }, start: YEAR_START, values: readings(meter) },
];
