// Derives one job's page, and turns it into rewrites of the stream and of its hidden streams of faults.

import { concatenate, filledColumn, NO_CELLS, sortDistinct, timesWithin } from "../../../core-wasm/samples.ts";
import type { Checkpoint } from "../../../db/queries/checkpoints.ts";
import { emptyHead } from "../../../db/queries/heads.ts";
import { isText } from "../../language/value-types.ts";
import { clip, isEmpty, NO_TIME, overlap, type Range } from "../../time/ranges.ts";
import { evaluateRows } from "../evaluate/evaluate.ts";
import { type Carry, carryFromText, carryToText } from "../evaluate/formula/carry.ts";
import { TooMuchText } from "../evaluate/formula/page-text.ts";
import type { DerivedRows } from "../evaluate/page.ts";
import { findRows } from "../evaluate/rows.ts";
import { Interruption } from "../evaluate/scripts/interruption.ts";
import { evaluateSeries } from "../evaluate/scripts/series-mode.ts";
import { nextTimer } from "../evaluate/timers.ts";
import type { Context } from "../model/context.ts";
import { type Cause, faultColumn } from "../model/faults.ts";
import { StreamReader } from "../storage/reader.ts";
import { type Rewrite, rewrite } from "../storage/rewrite.ts";
import type { Job } from "./jobs.ts";

export interface Outcome {
  output: Rewrite;
  /** How many rows it gave a value. */
  rows: number;
  faults: Map<Cause, Rewrite>;
  /** The range that was derived, and its new checkpoints. */
  cleared: Range;
  checkpoints: Checkpoint[];
  /** What is still stale. */
  rest: Range[];
  timer: number;
}

async function rewriteFaults(
  context: Context,
  { page, claim }: Job,
  readers: Map<Cause, StreamReader>,
  cleared: Range,
) {
  const rewrites = new Map<Cause, Rewrite>();
  for (const cause of new Set([...readers.keys(), ...page.faults.map(({ cause }) => cause)])) {
    const noted = page.faults.filter((fault) => fault.cause === cause).map(({ times }) => times);
    const times = timesWithin(sortDistinct(concatenate(noted)), overlap(page.range, cleared));
    if (times.length === 0 && !readers.has(cause)) continue;
    const stream = { component: claim.component.key, column: faultColumn(page.column.id, cause) };
    const reader = readers.get(cause) ?? new StreamReader(context, emptyHead(stream));
    const edit = {
      times,
      values: filledColumn(times.length, 1),
      type: "BOOLEAN",
      pool: null,
      cleared,
      removes: false,
    } as const;
    rewrites.set(cause, await rewrite(reader, edit, context.sizes));
  }
  return rewrites;
}

/** Adds the checkpoint at the page's end. A repair stops where that is as it was, and else goes twice as far again. */
function carriedOn({ checkpoints, page }: Job, cleared: Range, carry: Carry, made: Checkpoint[]): Range {
  if (!checkpoints || cleared.to === Infinity) return NO_TIME;
  const state = carryToText(carry, page.pool);
  made.push({ time: cleared.to, state });
  if (cleared.to !== checkpoints.after?.time || state === checkpoints.after.state) return NO_TIME;
  const from = isEmpty(page.range) ? -Infinity : page.range.from;
  return { from: cleared.to, to: cleared.to + 2 * (cleared.to - from) };
}

/** Call it inside `exclusively`. */
export async function deriveJob(context: Context, job: Job): Promise<Outcome> {
  const { page, claim } = job;
  const { column } = page;
  const faultReaders = new Map([...claim.faultHeads].map(([cause, head]) => [cause, new StreamReader(context, head)]));
  const cleared = { from: job.replaced.from, to: job.replaced.to };
  await page.prefetcher.ready(job.outputBatch);
  // The rows that are replaced must fit in a step too.
  for (const reader of isEmpty(cleared) ? [] : [job.output, ...faultReaders.values()])
    cleared.to = (await reader.run(cleared)).to;

  const start = job.checkpoints?.before;
  const carry: Carry = start ? carryFromText(start.state, page.pool) : new Map();
  let derived: DerivedRows = { times: NO_CELLS, values: NO_CELLS, checkpoints: [], end: Infinity };
  page.range = overlap(page.range, cleared);
  // Until its rows are known, a page with too much text can only be cut by time.
  const span = page.range.to - page.range.from;
  let shorterEnd = span > 1 ? page.range.from + Math.ceil(span / 8) : undefined;
  try {
    if (job.snapshot) derived = await job.snapshot.evaluate(page, carry);
    else if (!isEmpty(page.range) && job.views) derived = await evaluateSeries(context, page, job.views);
    else if (!isEmpty(page.range)) {
      const rows = await findRows(page, job.rowSources);
      if (rows.to < page.range.to) cleared.to = rows.to;
      shorterEnd = rows.times[Math.ceil(rows.times.length / 8)];
      if (rows.times.length > 0) derived = await evaluateRows(page, rows.times, carry);
    }
  } catch (error) {
    if (error instanceof TooMuchText) [error.shorterEnd, job.snapshot] = [shorterEnd, null];
    if (error instanceof Interruption) job.replaced = cleared;
    throw error;
  }
  if (derived.end < page.range.to) cleared.to = derived.end;

  const { times, values, checkpoints } = derived;
  const pool = isText(column.type) ? page.pool : null;
  const output = await rewrite(
    job.output,
    { times, values, type: column.type, pool, cleared, removes: false },
    context.sizes,
  );
  job.output.release();
  const onward = carriedOn(job, cleared, carry, checkpoints);
  return {
    output,
    rows: times.length,
    faults: await rewriteFaults(context, job, faultReaders, cleared),
    cleared,
    checkpoints,
    rest: [...clip(job.stale, { from: cleared.to, to: Infinity }), ...(isEmpty(onward) ? [] : [onward])],
    timer: await nextTimer(page, job.bounds, context.now),
  };
}
