// Every value is a function of its place, so a scenario can check any answer without holding the data.
// Both Node and k6 load this file, so it imports nothing.

export const START = Date.UTC(2024, 0, 1);
export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const METERS_PER_CUSTOMER = 10;
export const SENSORS = 4;

export interface Workload {
  seed: number;
  /** At most one page of components. The id of a meter, a customer or a sensor is its index. */
  meters: number;
  /** Of hourly readings for each meter. */
  days: number;
  /** For each sensor, which has two samples in each. */
  minutes: number;
}

/** What the runner tells a scenario. */
export interface Plan extends Workload {
  url: string;
  seconds: number;
  isSmoke: boolean;
}

/** From 0 to 4.999, with three decimals. */
export function reading(seed: number, source: number, index: number): number {
  const bits = Math.imul(seed, 0x9e3779b9) ^ Math.imul(source + 1, 0x85ebca6b) ^ Math.imul(index + 1, 0xc2b2ae35);
  return ((Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d) >>> 8) % 5000) / 1000;
}

export const customerOf = (meter: number): number => Math.floor(meter / METERS_PER_CUSTOMER);

export const rateOf = (customer: number): number => (100 + customer) / 1000;

export const indexes = (length: number): number[] => Array.from({ length }, (_, index) => index);
