// The everyday load's data: meters that send a reading each hour, and what should come of those readings.
import type { Rows } from "../compare.ts";
import { HOUR_MS, type Period, periods, quarterStarts, seededRandom, valueAt } from "../fleet.ts";

const METERS_PER_CUSTOMER = 8;
const MOVES = 2;
/** Rounds before the timed ones, on both sides. */
export const WARM_UP_ROUNDS = 10;

/** Links and rates go back a year. Readings begin a day before the month and the quarter in which the rounds lie. */
const LINKS_START = Date.UTC(2024, 0, 1);
const READINGS_START = Date.UTC(2024, 11, 31);
const SECOND_DAY = Date.UTC(2025, 0, 2);
const MONTH_END = Date.UTC(2025, 1, 1);
const FOREVER = Date.UTC(9999, 0);

export interface WorkloadOptions {
  seed: number;
  meters: number;
  rounds: number;
  /** Whether the last round is the month's last hour. Otherwise the first is on its second day. */
  endsMonth: boolean;
}

/** The id of a meter or a customer is its index. */
export interface Workload {
  /** The hours whose readings are there before the first round. */
  history: number[];
  /** An hour for each round, those that warm up included. */
  rounds: number[];
  /** For each meter, its customers' ids. */
  owners: Period[][];
  /** For each customer. */
  rates: Period[][];
  reading(meter: number, time: number): number;
}

const hoursOf = (from: number, to: number): number[] =>
  Array.from({ length: (to - from) / HOUR_MS }, (_, hour) => from + hour * HOUR_MS);

export function generateWorkload({ seed, meters, rounds, endsMonth }: WorkloadOptions): Workload {
  const random = seededRandom(seed);
  const roundsMs = (WARM_UP_ROUNDS + rounds) * HOUR_MS;
  const firstRound = endsMonth ? Math.max(SECOND_DAY, MONTH_END - roundsMs) : SECOND_DAY;
  const customers = Math.ceil(meters / METERS_PER_CUSTOMER);
  function ownersOfMeter(): Period[] {
    const starts = new Set([LINKS_START]);
    while (starts.size <= MOVES) starts.add(LINKS_START + random((firstRound - LINKS_START) / HOUR_MS) * HOUR_MS);
    const ascending = [...starts].sort((a, b) => a - b);
    return periods(ascending, FOREVER, () => random(customers));
  }
  const ratesOfCustomer = () =>
    periods(quarterStarts(LINKS_START, firstRound), FOREVER, () => (1000 + random(3000)) / 10_000);
  const readingsSeed = random(2 ** 30);
  return {
    history: hoursOf(READINGS_START, firstRound),
    rounds: hoursOf(firstRound, firstRound + roundsMs),
    owners: Array.from({ length: meters }, ownersOfMeter),
    rates: Array.from({ length: customers }, ratesOfCustomer),
    reading: (meter, time) =>
      seededRandom(readingsSeed + ((time - READINGS_START) / HOUR_MS) * meters + meter)(5000) / 1000,
  };
}

/** Rows by stream, and then by id. */
export type Results = Record<"cost" | "daily" | "bill", Map<number, Rows>>;

const add = (sums: Map<number, number> | undefined, time: number, value: number) =>
  sums?.set(time, (sums.get(time) ?? 0) + value);

function rowsOf(sums: Map<number, number>): Rows {
  const times = Float64Array.from(sums.keys()).sort();
  return { times, values: times.map((time) => sums.get(time) ?? Number.NaN) };
}

/** By plain loops, after the last round: every bill, and the costs and days of one meter in `every`. */
export function expectedResults({ history, rounds, owners, rates, reading }: Workload, every: number): Results {
  const hours = [...history, ...rounds].map((time) => {
    const day = new Date(time).setUTCHours(0);
    return { time, day, month: new Date(day).setUTCDate(1) };
  });
  const results: Results = { cost: new Map(), daily: new Map(), bill: new Map() };
  const bills = rates.map(() => new Map<number, number>());
  for (const [meter, links] of owners.entries()) {
    const own = meter % every === 0 ? { costs: new Map<number, number>(), days: new Map<number, number>() } : null;
    for (const { time, day, month } of hours) {
      const [kwh, customer] = [reading(meter, time), valueAt(links, time)];
      const cost = kwh * valueAt(rates[customer] ?? [], time);
      add(own?.costs, time, cost);
      add(own?.days, day, kwh);
      add(bills[customer], month, cost);
    }
    if (!own) continue;
    results.cost.set(meter, rowsOf(own.costs));
    results.daily.set(meter, rowsOf(own.days));
  }
  for (const [customer, months] of bills.entries()) results.bill.set(customer, rowsOf(months));
  return results;
}
