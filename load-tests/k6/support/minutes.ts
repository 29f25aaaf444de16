// Pages of one-minute windows, as long as a page may be.
import execution from "k6/execution";
import { MINUTE_MS, reading, START } from "../../load/workload.ts";
import { expectClose, expectEqual, type Samples } from "./api.ts";
import { plan } from "./plan.ts";

const STRIDE = 101;

export const averagePower = (sensor: number, minute: number): number =>
  (reading(plan.seed, sensor, 2 * minute) + reading(plan.seed, sensor, 2 * minute + 1)) / 2;

/** Checks the length and a spread of the windows, which differs in each iteration. */
export function expectMinutes({ times, values }: Samples, expected: (minute: number) => number): void {
  expectEqual("The number of windows", values.length, plan.minutes);
  for (let minute = execution.scenario.iterationInTest % STRIDE; minute < plan.minutes; minute += STRIDE) {
    expectEqual(`The start of minute ${minute}`, times[minute], START + minute * MINUTE_MS);
    expectClose(`Minute ${minute}`, values[minute], expected(minute));
  }
}
