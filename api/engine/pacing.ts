import { setImmediate } from "node:timers/promises";

const WORK_MS = 2;

let lastPause = 0;

/** In a long loop, lets requests in and keeps statements flowing to the database. Nearly free when it is not due. */
export function breathe(): Promise<void> | undefined {
  if (performance.now() - lastPause < WORK_MS) return undefined;
  return setImmediate().then(() => {
    lastPause = performance.now();
  });
}
