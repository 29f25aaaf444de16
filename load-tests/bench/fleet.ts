// The data that both sides get: meters with hourly readings, which move between customers whose rates change.

export const HOUR_MS = 3_600_000;

const START = Date.UTC(2025, 0, 1);
const MISSING_SHARE = 0.02;
const MOVES = 2;

export interface FleetOptions {
  seed: number;
  meters: number;
  customers: number;
  days: number;
}

/** A value that holds over `[from, to)`. */
export interface Period {
  from: number;
  to: number;
  value: number;
}

export interface Meter {
  /** One for each hour from the fleet's start; NaN where it is missing. */
  readings: Float64Array;
  /** Customers' ids. */
  owners: Period[];
}

/** The id of a meter or a customer is its index. */
export interface LazyFleet {
  start: number;
  end: number;
  /** Every pass gives the same meters. */
  meters: Iterable<Meter>;
  customers: { rates: Period[] }[];
}

export interface Fleet extends LazyFleet {
  meters: Meter[];
  samples: number;
}

/** Gives a whole number from 0 up to, but not including, the bound. */
type Random = (bound: number) => number;

/** A counter, scrambled by MurmurHash3's finalizer. */
export function seededRandom(seed: number): Random {
  let counter = seed;
  return (bound) => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * bound);
  };
}

export const periods = (starts: number[], end: number, nextValue: () => number): Period[] =>
  starts.map((from, i) => ({ from, to: starts[i + 1] ?? end, value: nextValue() }));

/** A period holds until the next one starts. */
export const valueAt = (periods: Period[], time: number): number =>
  periods.findLast(({ from }) => from <= time)?.value ?? NaN;

/** The first and last are never missing, so that both sides fill over the same hours. */
function readings(random: Random, hours: number): Float64Array {
  return new Float64Array(hours).map((_, hour) => {
    const isMissing = hour > 0 && hour < hours - 1 && random(1 / MISSING_SHARE) === 0;
    return isMissing ? Number.NaN : random(5000) / 1000;
  });
}

function owners(random: Random, hours: number, customers: number): Period[] {
  const startHours = new Set([0]);
  while (startHours.size <= MOVES) startHours.add(random(hours));
  const starts = [...startHours].sort((a, b) => a - b).map((hour) => START + hour * HOUR_MS);
  let owner = random(customers);
  return periods(starts, START + hours * HOUR_MS, () => {
    owner = (owner + 1 + random(customers - 1)) % customers;
    return owner;
  });
}

export function quarterStarts(start: number, end: number): number[] {
  const starts: number[] = [];
  for (const date = new Date(start); date.getTime() < end; date.setUTCMonth(date.getUTCMonth() + 3)) {
    starts.push(date.getTime());
  }
  return starts;
}

/** Makes each meter as it is asked for, so that a fleet of any size fits in memory. */
export function lazyFleet(options: FleetOptions): LazyFleet {
  const hours = options.days * 24;
  const end = START + hours * HOUR_MS;
  const customersFrom = (random: Random) =>
    Array.from({ length: options.customers }, () => ({
      rates: periods(quarterStarts(START, end), end, () => (1000 + random(3000)) / 10_000),
    }));
  function* meters(): Generator<Meter> {
    const random = seededRandom(options.seed);
    // The meters' numbers follow the customers' in the seed's sequence.
    customersFrom(random);
    for (let id = 0; id < options.meters; id++) {
      yield { readings: readings(random, hours), owners: owners(random, hours, options.customers) };
    }
  }
  const customers = customersFrom(seededRandom(options.seed));
  return { start: START, end, customers, meters: { [Symbol.iterator]: meters } };
}

export function generateFleet(options: FleetOptions): Fleet {
  const fleet = lazyFleet(options);
  const meters = [...fleet.meters];
  const samples = meters.reduce((sum, meter) => sum + meter.readings.filter(Number.isFinite).length, 0);
  return { ...fleet, meters, samples };
}

/** Columns by the hour from the fleet's start, without their gaps. */
export function hourlySamples(cells: Float64Array): { times: Float64Array; values: Float64Array } {
  const [times, values] = [new Float64Array(cells.length), new Float64Array(cells.length)];
  let count = 0;
  cells.forEach((value, hour) => {
    if (Number.isNaN(value)) return;
    times[count] = START + hour * HOUR_MS;
    values[count++] = value;
  });
  return { times: times.subarray(0, count), values: values.subarray(0, count) };
}
