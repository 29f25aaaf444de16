// Refuses a job that would store more rows than anybody can have meant.
import { MAX_DERIVED_ROWS } from "../../limits.ts";
import { INSTANTS } from "../../time/grid.ts";
import { clip, NO_TIME } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import { lastingMs } from "../evaluate/row-sources.ts";
import type { Context } from "../model/context.ts";
import { coversGaps, makesRows } from "../model/traits.ts";
import { idsOf } from "./claims.ts";
import type { Job } from "./jobs.ts";

/** The time between rows where they come whether or not there are samples; Infinity if they never do. */
function rowSpacingMs({ page, rowSources }: Job): number {
  if (page.grid !== INSTANTS) return rowSources ? Infinity : page.grid.meanLengthMs;
  const endless = page.bindings.filter(({ variable }) => coversGaps(variable) && lastingMs(variable) === Infinity);
  return Math.min(...endless.map(({ windows }) => windows.meanLengthMs));
}

/** The outermost sample at whichever end of the rows lies further from the clock. */
async function stretchedBy(context: Context, { page, bounds }: Job): Promise<string> {
  const { from, to } = bounds.rows ?? NO_TIME;
  const atStart = Math.abs(from - context.now) > Math.abs(to - context.now);
  const samples = page.bindings
    .filter(({ variable }) => makesRows(page.column, variable))
    .flatMap(({ targets }) => targets.filter(({ reader }) => reader.head.count > 0))
    .map(({ variable, reader: { head } }) => ({ input: variable.input, head, time: atStart ? head.first : head.last }))
    .sort((a, b) => (atStart ? a.time - b.time : b.time - a.time));
  const [outermost] = samples;
  if (!outermost) return "set a later EFFECTIVE or a longer cycle";
  const [id] = await idsOf(context, [outermost.head.component]);
  const stream = `${outermost.input.template.name}/${id}/${outermost.input.name}`;
  return `the sample of ${stream} at ${writeStamp(outermost.time)} stretches it: delete that if its time is wrong, or set EFFECTIVE`;
}

/** Null unless the job is too large. */
export function oversizeError(context: Context, job: Job): Promise<string> | null {
  const spacingMs = rowSpacingMs(job);
  if (spacingMs === Infinity) return null;
  const rows = clip(job.stale, job.bounds.rows ?? NO_TIME).reduce(
    (sum, { from, to }) => sum + (to - from) / spacingMs,
    0,
  );
  if (rows <= MAX_DERIVED_ROWS) return null;
  const size = `it would store ${Math.round(rows).toLocaleString("en")} rows, more than MAX_DERIVED_ROWS (${MAX_DERIVED_ROWS.toLocaleString("en")})`;
  return stretchedBy(context, job).then((cause) => `${size}; ${cause}`);
}
