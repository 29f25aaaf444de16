import { setImmediate } from "node:timers/promises";

const WORK_MS = 1;

let lastPause = 0;

/** In a long loop, lets requests in and keeps statements flowing to the database. Nearly free when it is not due. */
export function breathe(): Promise<void> | undefined {
  if (performance.now() - lastPause < WORK_MS) return undefined;
  return setImmediate().then(() => {
    lastPause = performance.now();
  });
}

/** For work that goes on beside the caller's: its failure waits, without ending the process, for whoever awaits it. */
export function handledLater<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
