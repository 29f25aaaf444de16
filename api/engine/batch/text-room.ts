// How much text a page reads and computes shows only as it is evaluated, so a page with too much starts again with fewer rows.
import { scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import { TooMuchText } from "../evaluate/formula/page-text.ts";
import { freshPage, prefetch } from "../evaluate/pages.ts";
import type { Context } from "../model/context.ts";
import { deriveJob, type Outcome } from "./job.ts";
import type { Job } from "./jobs.ts";

/** Call it inside `exclusively`. */
export async function deriveInRoom(context: Context, job: Job): Promise<Outcome> {
  for (;;) {
    try {
      return await scratchAcrossAwaits(() => deriveJob(context, job));
    } catch (error) {
      if (!(error instanceof TooMuchText) || error.shorterEnd === undefined) throw error;
      job.replaced = { from: job.replaced.from, to: error.shorterEnd };
      job.outputBatch = -1;
      job.page = freshPage(context, { ...job.page, faults: [] }, { from: job.page.range.from, to: error.shorterEnd });
      prefetch(job.page, job.rowSources);
    } finally {
      // A job is kept until the rest of its group is done.
      job.page.pool = new TextPool();
    }
  }
}
