// A stream that reads a failed one, at any depth, waits. Each stream learns of it from the heads of its targets.

import { type Progress, progressOf } from "../model/progress.ts";
import type { Claim } from "./claims.ts";

/**
 * Undefined if no precedent has failed. Streams that read each other at different times would keep each other waiting
 * after the failure has gone, so they list the components that the news came through, and ignore what is their own.
 */
export function behindFailure({ head: own, bindings, cyclic }: Claim): Progress["behindFailure"] {
  let shortest: number[] | undefined;
  for (const { variable, targets } of bindings) {
    if (!variable.input.derivation) continue;
    for (const { reader } of targets) {
      const { state, column, component } = reader.head;
      const isSameColumn = column === own.column;
      if (state === null || (isSameColumn && component === own.component)) continue;
      const progress = progressOf(reader.head);
      if (progress.error === undefined && !progress.behindFailure) continue;
      const through = progress.error === undefined && isSameColumn && cyclic ? (progress.behindFailure ?? []) : [];
      if (!through.includes(own.component) && through.length < (shortest?.length ?? Infinity)) shortest = through;
    }
  }
  return shortest && (cyclic ? [...shortest, own.component] : []);
}

const newsOf = ({ error, behindFailure }: Progress) => (error === undefined ? behindFailure?.join() : "failed");

/** Whether its dependents must look at it again. */
export const failureDiffers = (before: Progress, after: Progress): boolean => newsOf(before) !== newsOf(after);
