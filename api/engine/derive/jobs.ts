// Decides, for each claimed stream, which page to derive now and what stays stale.
import { TextPool } from "../../../core-wasm/pool.ts";
import type { ComponentRow } from "../../../db/components.ts";
import type { Head } from "../../../db/heads.ts";
import { gridOrInstants } from "../../time/grid.ts";
import { ALL_TIME, extent, isEmpty, NO_TIME, normalize, overlap, type Range, subtract } from "../../time/ranges.ts";
import type { Context } from "../context.ts";
import { zoneOf } from "../names.ts";
import type { DerivedColumn } from "../readers.ts";
import type { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader } from "../storage/reader.ts";
import type { Binding } from "./bindings.ts";
import { type Bounds, boundsOf } from "./bounds.ts";
import type { Cause } from "./faults.ts";
import { type Page, timesRead } from "./page.ts";
import { type Progress, progressOf } from "./progress.ts";
import { denseRange, rowGivers } from "./rows.ts";

export interface Claim {
  component: ComponentRow;
  stale: Range[];
  ticket: number;
  head: Head;
  faultHeads: Map<Cause, Head>;
  bindings: Binding[];
  cyclic: Progress["cyclic"];
  /** The ids of the components on a loop through it. */
  loop: string[] | null;
}

export interface Job {
  claim: Claim;
  before: Progress;
  bounds: Bounds;
  /** All that is stale, with the rows that the new bounds add or drop. */
  stale: Range[];
  /** The first stale range, or as much of it as a step holds. Its stored rows are replaced by the page's. */
  replaced: Range;
  page: Page;
  givers: Binding[] | null;
  output: StreamReader;
  outputBatch: number;
}

/** Deriving this many rows between two stale ranges costs less than a second run. */
const ROWS_PER_RUN = 256;
const MAX_RUNS_PER_STREAM = 16;

function staleRanges({ stale, head }: Claim, before: Progress, bounds: Bounds): Range[] {
  const [old, now] = [before.rows ? [before.rows] : [], bounds.rows ? [bounds.rows] : []];
  const all = normalize([...stale, before.retry ?? NO_TIME, ...subtract(old, now), ...subtract(now, old)]);
  if (all.length < 2) return all;
  const spacingMs = head.count > 1 ? (head.last - head.first) / head.count : 0;
  const { from, to } = overlap(extent(all), bounds.rows ?? ALL_TIME);
  return normalize(
    all,
    all.length > MAX_RUNS_PER_STREAM ? Math.max(0, to - from) / MAX_RUNS_PER_STREAM : spacingMs * ROWS_PER_RUN,
  );
}

/** Also tells the prefetcher what the job will read. */
export function planJob(context: Context, column: DerivedColumn, claim: Claim, prefetcher: Prefetcher): Job {
  const { bindings, head } = claim;
  const grid = gridOrInstants(column.cycle, zoneOf(column.template, claim.component.zone));
  const before = progressOf(head);
  const bounds = claim.loop ? {} : boundsOf(column, bindings, grid, claim.cyclic !== undefined);
  const stale = staleRanges(claim, before, bounds);
  const replaced = { ...(stale[0] ?? NO_TIME) };
  const range = overlap(replaced, bounds.rows ?? NO_TIME);
  const page: Page = { column, grid, bindings, range, sizes: context.sizes, prefetcher, pool: new TextPool() };
  const givers = isEmpty(range) ? [] : rowGivers(page);
  if (!givers) page.range = denseRange(page);
  if (page.range.to < range.to) replaced.to = page.range.to;

  const output = new StreamReader(context, head);
  const outputBatch = isEmpty(replaced) ? -1 : prefetcher.add(output, replaced);
  for (const binding of isEmpty(range) ? [] : bindings) {
    if (binding.variable.fan === "CARDINALITYCOUNT" && !givers?.includes(binding)) continue;
    for (const target of binding.targets) {
      const read = timesRead(page, binding, target, page.range);
      if (!isEmpty(read)) target.batch = prefetcher.add(target.reader, read);
    }
  }
  return { claim, before, bounds, stale, replaced, page, givers, output, outputBatch };
}
