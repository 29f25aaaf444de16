import { check } from "k6";
import http from "k6/http";
import type { Trend } from "k6/metrics";
import { plan } from "./plan.ts";

export interface Samples {
  times: number[];
  values: (number | null)[];
}

export interface Sample {
  time: string;
  value: number;
}

const PARAMETERS = { headers: { "content-type": "application/json" }, timeout: "2m" };

export function request<T>(query: string, variables: object = {}, timing?: Trend): T {
  const response = http.post(plan.url, JSON.stringify({ query, variables }), PARAMETERS);
  timing?.add(response.timings.duration);
  if (response.status !== 200) throw new Error(`Status ${response.status}: ${response.error || response.body}`);
  const { data, errors } = JSON.parse(String(response.body));
  if (errors) throw new Error(JSON.stringify(errors));
  return data;
}

/** Turns a throw into a failed check: k6 would only log an iteration's, and would end the run at a teardown's. */
export function checked(name: string, work: () => void): void {
  try {
    work();
    check(true, { [name]: Boolean });
  } catch (error) {
    console.error(String(error));
    check(false, { [name]: Boolean });
  }
}

export function expectEqual(what: string, actual: unknown, expected: unknown): void {
  if (actual !== expected) throw new Error(`${what} is ${actual}, not ${expected}.`);
}

/** Sums may be added in another order than ours. */
export function expectClose(what: string, actual: unknown, expected: number): void {
  if (typeof actual !== "number" || Math.abs(actual - expected) > 1e-9) expectEqual(what, actual, expected);
}

export function settle(): void {
  const query = "mutation { derivationsSettle(timeoutMs: 100000) { settled } }";
  expectEqual("settled", request<{ derivationsSettle: { settled: boolean } }>(query).derivationsSettle.settled, true);
}

export function timed(timing: Trend, work: () => void): void {
  const began = Date.now();
  work();
  timing.add(Date.now() - began);
}
