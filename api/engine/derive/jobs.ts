// Decides, for each claimed stream, which page to derive now and what stays stale.
import { TextPool } from "../../../core-wasm/pool.ts";
import { type Checkpoint, checkpointsAround } from "../../../db/checkpoints.ts";
import { type Grid, gridOrInstants, INSTANTS, stepped } from "../../time/grid.ts";
import {
  ALL_TIME,
  extent,
  hull,
  isEmpty,
  NO_TIME,
  normalize,
  overlap,
  type Range,
  subtract,
} from "../../time/ranges.ts";
import type { Context } from "../context.ts";
import { zoneOf } from "../names.ts";
import type { DerivedColumn } from "../readers.ts";
import { referencesOf } from "../references/lookup.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader } from "../storage/reader.ts";
import type { Binding } from "./bindings.ts";
import { type Bounds, boundsOf } from "./bounds.ts";
import type { Claim } from "./claims.ts";
import { rowGivers } from "./givers.ts";
import { type Page, type Surroundings, windowLag, windowsRead } from "./page.ts";
import { type Progress, progressOf } from "./progress.ts";
import { firstIntervals } from "./rows.ts";
import { rowsReading } from "./spread.ts";
import { carriesState, feedsBack, holdsToReach, readsOwnPast } from "./traits.ts";

export interface Job {
  claim: Claim;
  before: Progress;
  bounds: Bounds;
  /** All that is stale, with the rows that the new bounds add or drop. */
  stale: Range[];
  /** The first stale range, or as much of it as a step holds. Its stored rows are replaced by the page's. */
  replaced: Range;
  /** For a stream that carries state, the checkpoints around the first stale range. */
  checkpoints: { before: Checkpoint | null; after: Checkpoint | null } | null;
  page: Page;
  givers: Binding[] | null;
  output: StreamReader;
  outputBatch: number;
}

/** Deriving this many rows between two stale ranges costs less than a second run. */
const ROWS_PER_RUN = 256;
const MAX_RUNS_PER_STREAM = 16;

function rowsWithMovedHolds({ bindings }: Claim, grid: Grid, before: Progress, { reach }: Bounds): Range[] {
  if (reach === undefined || before.reach === undefined || reach === before.reach) return [];
  const moved = { from: Math.floor(Math.min(reach, before.reach)), to: Infinity };
  return bindings
    .filter(({ variable }) => holdsToReach(variable))
    .map(({ variable, windows }) => rowsReading(grid, variable, windows, moved));
}

function staleRanges(claim: Claim, grid: Grid, before: Progress, bounds: Bounds): Range[] {
  const [old, now] = [before.rows ? [before.rows] : [], bounds.rows ? [bounds.rows] : []];
  const moved = [...subtract(old, now), ...subtract(now, old), ...rowsWithMovedHolds(claim, grid, before, bounds)];
  const all = normalize([...claim.stale, ...(before.retry ?? []), ...moved]);
  if (all.length < 2) return all;
  const { head } = claim;
  const spacingMs = head.count > 1 ? (head.last - head.first) / head.count : 0;
  const { from, to } = overlap(extent(all), bounds.rows ?? ALL_TIME);
  return normalize(
    all,
    all.length > MAX_RUNS_PER_STREAM ? Math.max(0, to - from) / MAX_RUNS_PER_STREAM : spacingMs * ROWS_PER_RUN,
  );
}

/** A page ends before the first row that would read, as an input, one of the page's own rows. */
export function endBeforeOwnRows({ column, grid, bindings, range }: Page): number {
  const firstLast = grid.endOf(grid.endOf(range.from - 1)) - 1;
  const ends = bindings
    .filter(({ variable }) => readsOwnPast(column, variable) && !feedsBack(column, variable))
    .map(({ variable, windows }) => grid.startOf(stepped(windows, windows.startOf(firstLast), variable.lag)));
  return Math.min(range.to, ...ends);
}

export function prefetch({ page, givers }: Job): void {
  for (const binding of page.bindings) {
    const givesRows = givers?.includes(binding) ?? false;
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

/** Fixes the page's range, and tells the prefetcher what it will read. */
function planPage(job: Job): void {
  const { page, bounds, checkpoints } = job;
  if (checkpoints) {
    job.replaced = { from: checkpoints.before?.time ?? -Infinity, to: checkpoints.after?.time ?? Infinity };
    job.stale = normalize([...job.stale, job.replaced]);
  }
  const range = overlap(job.replaced, bounds.rows ?? NO_TIME);
  page.range = range;
  if (!isEmpty(range)) {
    page.range = { from: range.from, to: endBeforeOwnRows(page) };
    job.givers = rowGivers(page);
    if (!job.givers) page.range = firstIntervals(page.grid, page.range, page.sizes.step);
    if (page.range.to < range.to) job.replaced = { from: job.replaced.from, to: page.range.to };
  }
  if (!isEmpty(job.replaced)) job.outputBatch = page.prefetcher.add(job.output, job.replaced);
  if (!isEmpty(range)) prefetch(job);
}

export function draftJob(context: Context, surroundings: Surroundings, claim: Claim): Job {
  const { column, sizes, prefetcher, references, loadTimes } = surroundings;
  const { bindings, head } = claim;
  const zone = zoneOf(column.template, claim.component.zone);
  const grid = gridOrInstants(column.cycle, zone);
  const before = progressOf(head);
  const bounds = claim.loop ? {} : boundsOf(column, bindings, grid, context.now, claim.cyclic !== undefined);
  const stale = staleRanges(claim, grid, before, bounds);
  const upTo = Math.ceil(bounds.reach ?? -Infinity);
  const pool = new TextPool();
  const page: Page = {
    column,
    sizes,
    prefetcher,
    references,
    loadTimes,
    zone,
    grid,
    bindings,
    range: NO_TIME,
    upTo,
    pool,
    faults: [],
  };
  const output = new StreamReader(context, head);
  return {
    claim,
    before,
    bounds,
    stale,
    replaced: stale[0] ?? NO_TIME,
    checkpoints: null,
    page,
    givers: [],
    output,
    outputBatch: -1,
  };
}

export async function surroundingsOf(context: Context, column: DerivedColumn): Promise<Surroundings> {
  const references = referencesOf(context);
  const { maps } = column.derivation.formula;
  const loadTimes = maps.length > 0 && !column.cycle ? await references.loadTimes(maps) : [];
  return { column, sizes: context.sizes, prefetcher: new Prefetcher(context), references, loadTimes };
}

export async function planJobs(context: Context, surroundings: Surroundings, claims: readonly Claim[]): Promise<Job[]> {
  const { column } = surroundings;
  const jobs = claims.map((claim) => draftJob(context, surroundings, claim));
  if (carriesState(column)) {
    const working = jobs.filter(({ replaced }) => !isEmpty(replaced));
    const ranges = working.map(({ claim, replaced }) => ({ component: claim.component.key, ...replaced }));
    const around = await checkpointsAround(context.tx, column.id, ranges);
    for (const [i, job] of working.entries()) job.checkpoints = around[i] ?? null;
  }
  jobs.forEach(planPage);
  return jobs;
}
