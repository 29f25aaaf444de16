// How far a page reaches, what it reads ahead, and a walk through the pages of a range.
import { readsOwnPast } from "../../language/own-past.ts";
import { INSTANTS, stepped } from "../../time/grid.ts";
import { hull, type Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { feedsBack } from "../model/traits.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import type { Binding } from "./bindings.ts";
import { type Page, windowLag, windowsRead } from "./page.ts";
import { chooseRowSources } from "./row-sources.ts";
import { findRows, firstIntervals } from "./rows.ts";

/** A page ends before the first row that would read, as an input, one of the page's own rows. */
export function endBeforeOwnRows({ column, grid, bindings, range }: Page): number {
  const firstLast = grid.endOf(grid.endOf(range.from - 1)) - 1;
  const ends = bindings
    .filter(({ variable }) => readsOwnPast(column, variable) && !feedsBack(column, variable))
    .map(({ variable, windows }) => grid.startOf(stepped(windows, windows.startOf(firstLast), variable.lag)));
  return Math.min(range.to, ...ends);
}

export function prefetch(page: Page, rowSources: readonly Binding[] | null): void {
  for (const binding of page.bindings) {
    const givesRows = rowSources?.includes(binding) ?? false;
    if (binding.variable.fan === "CARDINALITYCOUNT" && !givesRows) continue;
    const lag = windowLag(binding);
    for (const target of binding.targets) {
      const read = windowsRead(page, binding, target, page.range, lag);
      const { from, to } =
        lag > 0 && page.grid === INSTANTS ? hull(read, windowsRead(page, binding, target, page.range, 0)) : read;
      // One more millisecond brings the sample that ends a step.
      if (from < to) target.batch = page.prefetcher.add(target.reader, { from: target.grid.startOf(from), to: to + 1 });
    }
  }
}

/** A page like `base` that has read nothing yet. */
export function freshPage(context: Context, base: Page, range: Range): Page {
  for (const { targets } of base.bindings) {
    for (const target of targets) Object.assign(target, { batch: -1, decoded: undefined });
  }
  return { ...base, range, prefetcher: new Prefetcher(context) };
}

/** Finds the rows at the start of a range, and shortens the page to them. `sparse` skips intervals that must be gaps. */
export async function firstRowsOf(page: Page, limit: number, sparse: boolean): Promise<Float64Array> {
  const { from } = page.range;
  page.range = { from, to: endBeforeOwnRows(page) };
  const rowSources = sparse || page.grid === INSTANTS ? chooseRowSources(page) : null;
  if (!rowSources) page.range = firstIntervals(page.grid, page.range, Math.min(limit, page.sizes.step));
  prefetch(page, rowSources);
  const { times, to } = await findRows(page, rowSources);
  page.range = { from, to };
  return times.subarray(0, limit);
}
