// Derives one job's page, and turns it into rewrites of the stream and of its hidden streams of faults.
import { filledColumn, NO_CELLS, NO_SAMPLES } from "../../../core-wasm/samples.ts";
import { emptyHead } from "../../../db/heads.ts";
import { clip, isEmpty, overlap, type Range } from "../../time/ranges.ts";
import type { Context } from "../context.ts";
import { StreamReader } from "../storage/reader.ts";
import { type Rewrite, rewrite } from "../storage/rewrite.ts";
import { isText } from "../storage/typed-chunks.ts";
import { type DerivedRows, evaluateRows } from "./evaluate.ts";
import { CAUSES, type Cause, faultColumn } from "./faults.ts";
import type { Job } from "./jobs.ts";
import { findRows } from "./rows.ts";

export interface Outcome {
  output: Rewrite;
  faults: Map<Cause, Rewrite>;
  /** What is still stale. */
  rest: Range[];
}

const NO_ROWS: DerivedRows = { ...NO_SAMPLES, faults: {} };

/** Call it inside `exclusively`. */
export async function deriveJob(context: Context, job: Job): Promise<Outcome> {
  const { page, claim } = job;
  const { column } = page;
  const faultReaders = new Map([...claim.faultHeads].map(([cause, head]) => [cause, new StreamReader(context, head)]));
  const cleared = { ...job.replaced };
  await page.prefetcher.ready(job.outputBatch);
  // The rows that are replaced must fit in a step too.
  for (const reader of isEmpty(cleared) ? [] : [job.output, ...faultReaders.values()])
    cleared.to = (await reader.run(cleared)).to;

  let derived = NO_ROWS;
  page.range = overlap(page.range, cleared);
  if (!isEmpty(page.range)) {
    const rows = await findRows(page, job.givers);
    if (rows.to < page.range.to) cleared.to = rows.to;
    if (rows.times.length > 0) derived = await evaluateRows(page, rows.times);
  }

  const replacing = { cleared, removes: false };
  const { times, values } = derived;
  const pool = isText(column.type) ? page.pool : null;
  const output = await rewrite(job.output, { times, values, type: column.type, pool, ...replacing }, context.sizes);
  const faults = new Map<Cause, Rewrite>();
  for (const cause of CAUSES) {
    const rows = derived.faults[cause] ?? NO_CELLS;
    if (rows.length === 0 && !faultReaders.has(cause)) continue;
    const stream = { component: claim.component.key, column: faultColumn(column.id, cause) };
    const reader = faultReaders.get(cause) ?? new StreamReader(context, emptyHead(stream));
    const edit = {
      times: rows,
      values: filledColumn(rows.length, 1),
      type: "BOOLEAN",
      pool: null,
      ...replacing,
    } as const;
    faults.set(cause, await rewrite(reader, edit, context.sizes));
  }
  job.output.release();
  return { output, faults, rest: clip(job.stale, { from: cleared.to, to: Infinity }) };
}
