// When the clock next gives a stream something to do.
import { INSTANTS } from "../../time/grid.ts";
import { holdsToReach, makesRows, readsHolds } from "../model/traits.ts";
import type { Bounds } from "./bounds.ts";
import { sampleBefore, sampleFrom } from "./inputs/input.ts";
import type { Page } from "./page.ts";
import { changesOfMembers } from "./rows.ts";

/** A hold up to the clock grows all the time, and is brought up to date this often. */
const HOLD_REFRESH_MS = 60_000;

async function nextRegularRow(page: Page, after: number): Promise<number> {
  const later = { from: after + 1, to: Infinity };
  let next = page.loadTimes.find((time) => time > after) ?? Infinity;
  for (const binding of page.bindings.filter(({ variable }) => makesRows(page.column, variable))) {
    for (const time of changesOfMembers(binding, later)) next = Math.min(next, time);
    if (binding.windows !== INSTANTS) next = Math.min(next, binding.windows.endOf(after));
    else {
      for (const target of binding.targets)
        next = Math.min(next, (await sampleFrom(target, later.from, page.pool))?.time ?? Infinity);
    }
  }
  return next;
}

/** When a value that fills the present row may grow older than its `MAX_AGE`. */
async function nextExpiry({ grid, bindings, pool }: Page, now: number): Promise<number> {
  let next = Infinity;
  for (const { variable, windows, targets } of bindings) {
    if (!variable.agesByClock) continue;
    // These fill from an earlier sample than the last, or from part of a step.
    if (variable.filter || variable.function === "DELTA" || readsHolds(variable))
      next = Math.min(next, now + HOLD_REFRESH_MS);
    const windowStart = windows.startOf(grid.endOf(now) - 1);
    for (const target of targets) {
      const sample = await sampleBefore(target, target.grid.startOf(windowStart), pool);
      const expiry = target.grid.endOf(sample?.time ?? -Infinity) + (variable.maxAgeMs as number);
      if (expiry > now) next = Math.min(next, expiry);
    }
  }
  return next;
}

/** Infinity if only a change of its precedents can. */
export async function nextTimer(page: Page, { clocked }: Bounds, now: number): Promise<number> {
  if (!clocked || now > clocked.to) return Infinity;
  const reached = Math.max(now, Math.floor(clocked.from));
  const nextRow = page.grid === INSTANTS ? await nextRegularRow(page, reached) : page.grid.endOf(reached);
  const refresh = page.bindings.some(({ variable }) => holdsToReach(variable)) ? reached + HOLD_REFRESH_MS : Infinity;
  // At either end of the clock's range, the stream may begin or cease to wait.
  const ends = [clocked.from, clocked.to].map((end) => Math.floor(end) + 1).filter((end) => end > now);
  return Math.min(nextRow, refresh, await nextExpiry(page, reached), ...ends);
}
