import { setTimeout } from "node:timers/promises";
import { onTestFinished } from "vitest";

/** Calls `report` with 1, 2, 3 and so on, until it is stopped. Stopping gives the last number. */
export function keepReporting(report: (count: number) => Promise<unknown>, pauseMs = 10) {
  let [count, goesOn] = [0, true];
  const reporting = (async () => {
    for (; goesOn; await setTimeout(pauseMs)) await report(++count);
    return count;
  })();
  const stop = () => {
    goesOn = false;
    return reporting;
  };
  onTestFinished(async () => void (await stop()));
  return stop;
}
