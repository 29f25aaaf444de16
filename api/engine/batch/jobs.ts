// Decides, for each claimed stream, which page to derive now and what stays stale.

import { TextPool } from "../../../core-wasm/pool.ts";
import { type Checkpoint, checkpointsAround } from "../../../db/queries/checkpoints.ts";
import type { StaleRange } from "../../../db/queries/stale.ts";
import type { DerivedColumn } from "../../language/definitions.ts";
import { gridOrInstants } from "../../time/grid.ts";
import { clip, isEmpty, NO_TIME, normalize, overlap, type Range } from "../../time/ranges.ts";
import { requireRules } from "../../time/zones.ts";
import type { Binding } from "../evaluate/bindings.ts";
import { type Bounds, boundsOf } from "../evaluate/bounds.ts";
import type { Page, Surroundings } from "../evaluate/page.ts";
import { endBeforeOwnRows, prefetch } from "../evaluate/pages.ts";
import { chooseRowSources } from "../evaluate/row-sources.ts";
import { firstIntervals } from "../evaluate/rows.ts";
import type { RunScript } from "../evaluate/scripts/calls.ts";
import type { Snapshot } from "../evaluate/scripts/interruption.ts";
import { planViews, type View } from "../evaluate/scripts/views.ts";
import { movedRows, staleRanges } from "../evaluate/staleness.ts";
import type { Context } from "../model/context.ts";
import { zoneOf } from "../model/names.ts";
import { type Progress, progressOf } from "../model/progress.ts";
import { carriesState } from "../model/traits.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader } from "../storage/reader.ts";
import { referencesOf } from "../storage/reference-lookup.ts";
import type { Claim } from "./claims.ts";

export interface Job {
  claim: Claim;
  /** The clock's time when its bounds were found. */
  now: number;
  before: Progress;
  bounds: Bounds;
  /** All that is stale, with the rows that the new bounds add or drop. */
  stale: Range[];
  /** The first stale range, or as much of it as a step holds. Its stored rows are replaced by the page's. */
  replaced: Range;
  /** For a stream that carries state, the checkpoints around the first stale range. */
  checkpoints: { before: Checkpoint | null; after: Checkpoint | null } | null;
  page: Page;
  rowSources: Binding[] | null;
  /** For a series script, what each variable reads. */
  views: View[] | null;
  output: StreamReader;
  outputBatch: number;
  /** Stale ranges that it leaves in the queue, whatever becomes of it. */
  requeued: StaleRange[];
  /** Set if it began in an earlier turn: the inputs that its script was given then. */
  snapshot: Snapshot | null;
}

/** Fixes the page's range, and tells the prefetcher what it will read. */
export function planPage(job: Job): void {
  const { page, bounds, checkpoints } = job;
  if (checkpoints) {
    job.replaced = { from: checkpoints.before?.time ?? -Infinity, to: checkpoints.after?.time ?? Infinity };
    job.stale = normalize([...job.stale, job.replaced]);
  }
  const range = overlap(job.replaced, bounds.rows ?? NO_TIME);
  page.range = range;
  const hasRows = !isEmpty(range) && !job.views;
  if (hasRows) {
    page.range = { from: range.from, to: endBeforeOwnRows(page) };
    job.rowSources = chooseRowSources(page);
    if (!job.rowSources) page.range = firstIntervals(page.grid, page.range, page.sizes.step);
    if (page.range.to < range.to) job.replaced = { from: job.replaced.from, to: page.range.to };
  }
  if (!isEmpty(job.replaced)) job.outputBatch = page.prefetcher.add(job.output, job.replaced);
  if (hasRows) prefetch(page, job.rowSources);
}

export function draftJob(context: Context, surroundings: Surroundings, claim: Claim): Job {
  const { column, sizes, prefetcher, references, loadTimes, runScript } = surroundings;
  const { bindings, head } = claim;
  const zone = zoneOf(column.template, claim.component.zone);
  // Local times in the definition, such as EFFECTIVE, are in the table's zone.
  if (column.template.zone) requireRules(column.template.zone);
  const grid = gridOrInstants(column.cycle, zone);
  const before = progressOf(head);
  const bounds: Bounds = claim.loop ? {} : boundsOf(column, bindings, grid, context.now, claim.cyclic !== undefined);
  const upTo = Math.ceil(bounds.reach ?? -Infinity);
  const pool = new TextPool();
  const page: Page = {
    column,
    sizes,
    prefetcher,
    references,
    loadTimes,
    runScript,
    component: claim.component,
    zone,
    grid,
    bindings,
    range: NO_TIME,
    upTo,
    pool,
    faults: [],
  };
  const series =
    column.derivation.script?.series && !claim.loop ? planViews(page, claim, before, bounds, context.now) : null;
  const stale = staleRanges(
    claim,
    before,
    bounds,
    movedRows(bindings, grid, before, bounds).concat(series?.moved ?? []),
  );
  const output = new StreamReader(context, head);
  return {
    claim,
    now: context.now,
    before,
    bounds,
    stale,
    replaced: stale[0] ?? NO_TIME,
    checkpoints: null,
    page,
    rowSources: [],
    views: series?.views ?? null,
    output,
    outputBatch: -1,
    requeued: [],
    snapshot: null,
  };
}

export async function surroundingsOf(
  context: Context,
  column: DerivedColumn,
  runScript: RunScript,
): Promise<Surroundings> {
  const references = referencesOf(context);
  const maps = column.derivation.formula?.maps ?? [];
  const loadTimes = maps.length > 0 && !column.cycle ? await references.loadTimes(maps) : [];
  return { column, sizes: context.sizes, prefetcher: new Prefetcher(context), references, loadTimes, runScript };
}

export async function planJobs(context: Context, surroundings: Surroundings, claims: readonly Claim[]): Promise<Job[]> {
  const { column } = surroundings;
  const jobs = claims.map((claim) => draftJob(context, surroundings, claim));
  if (column.derivation.script) jobs.sort((a, b) => a.claim.ticket - b.claim.ticket).forEach(continueSweep);
  if (carriesState(column)) {
    const working = jobs.filter(({ replaced }) => !isEmpty(replaced));
    const ranges = working.map(({ claim, replaced }) => ({ component: claim.component.key, ...replaced }));
    const around = await checkpointsAround(context.tx, column.id, ranges);
    for (const [i, job] of working.entries()) job.checkpoints = around[i] ?? null;
  }
  jobs.forEach(planPage);
  return jobs;
}

/**
 * A script gets through little in one run. If each run began at its first stale row, early rows that keep changing would
 * starve the later ones. So a run goes on where the last one ended, and earlier rows wait until the end is reached.
 */
function continueSweep(job: Job): void {
  const { sweptTo } = job.before;
  if (sweptTo === undefined) return;
  const ahead = clip(job.stale, { from: sweptTo, to: Infinity });
  const behind = clip(job.stale, { from: -Infinity, to: sweptTo });
  if (!ahead[0] || !behind[0]) return;
  // An empty range stands for moved bounds, which may lie on either side.
  const causes = job.claim.stale.filter((range) => isEmpty(range) || range.from < sweptTo);
  const ticket =
    causes.length > 0 ? causes.reduce((oldest, each) => Math.min(oldest, each.ticket), Infinity) : job.claim.ticket;
  const { component, column } = job.claim.head;
  job.requeued = behind.map(({ from, to }) => ({ component, column, from, to, ticket }));
  job.stale = ahead;
  job.replaced = ahead[0];
}
