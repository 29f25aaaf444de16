// Takes one stream through the deriver's own steps, a page at a time, without storing what comes of it.
import assert from "node:assert";
import { exclusively } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import { checkpointsAround } from "../../../db/checkpoints.ts";
import type { ComponentRow } from "../../../db/components.ts";
import { Refusal } from "../../errors.ts";
import { INSTANTS } from "../../time/grid.ts";
import { NO_TIME, overlap, type Range } from "../../time/ranges.ts";
import type { Stream } from "../api.ts";
import { existingComponents } from "../components.ts";
import type { Context } from "../context.ts";
import { loadClaims } from "../derive/claims.ts";
import { evaluateRows } from "../derive/evaluate.ts";
import { rowGivers } from "../derive/givers.ts";
import { draftJob, endBeforeOwnRows, type Job, prefetch, surroundingsOf } from "../derive/jobs.ts";
import type { Page } from "../derive/page.ts";
import { findRows, firstIntervals } from "../derive/rows.ts";
import { carriesState } from "../derive/traits.ts";
import { carryFromText, carryToText } from "../formula/carry.ts";
import { columnNamed } from "../names.ts";
import { type DerivedColumn, isDerived } from "../readers.ts";
import { derivationStatuses } from "../status.ts";
import { Prefetcher } from "../storage/prefetcher.ts";

export interface Replay {
  context: Context;
  job: Job;
  /** Whether the stored checkpoints agree with the definition and the inputs. */
  hasCheckpoints: boolean;
  /** What the rows so far carry into the next. */
  state: string | null;
}

export function derivedColumnNamed({ catalog }: Context, template: string, stream: string): DerivedColumn {
  const column = columnNamed(catalog, { template, stream });
  if (isDerived(column)) return column;
  throw new Refusal("BAD_VALUE", `${template}.${stream} is written, not derived. Read its samples instead.`);
}

export async function replayOf(context: Context, column: DerivedColumn, component: ComponentRow): Promise<Replay> {
  const [claim] = await loadClaims(context, column, [component], new Map());
  assert(claim, "a stream that is claimed alone waits for no other");
  const job = draftJob(context, await surroundingsOf(context, column), claim);
  return { context, job, hasCheckpoints: false, state: null };
}

/** The stream was found in an earlier transaction, so it is looked up again. */
export async function replayOfSaved(context: Context, stream: Stream): Promise<Replay> {
  const column = derivedColumnNamed(context, stream.column.template.name, stream.column.name);
  const [component] = await existingComponents(context, column.template, [stream.component.id]);
  const replay = await replayOf(context, column, component as ComponentRow);
  if (carriesState(column) && !replay.job.before.retry) {
    const [status] = await derivationStatuses(context, [{ ...stream, column }]);
    replay.hasCheckpoints = status?.state !== "PENDING";
  }
  return replay;
}

/** Visits the rows in a range, a page at a time, up to `limit` in all. `sparse` skips intervals that must be gaps. */
export async function forEachPage(
  { context, job }: Replay,
  range: Range,
  { limit = Infinity, sparse = false },
  visit: (page: Page, times: Float64Array) => Promise<void> | void,
): Promise<void> {
  const { from: start, to } = overlap(range, job.bounds.rows ?? NO_TIME);
  for (let from = start, room = limit; from < to && room > 0; ) {
    const prefetcher = new Prefetcher(context);
    const page: Page = { ...job.page, range: { from, to }, prefetcher, pool: new TextPool(), faults: [] };
    for (const { targets } of page.bindings) {
      for (const target of targets) Object.assign(target, { batch: -1, decoded: undefined });
    }
    page.range = { from, to: endBeforeOwnRows(page) };
    const givers = sparse || page.grid === INSTANTS ? rowGivers(page) : null;
    if (!givers) page.range = firstIntervals(page.grid, page.range, Math.min(room, page.sizes.step));
    prefetch({ ...job, page, givers });
    await exclusively(async () => {
      const rows = await findRows(page, givers);
      if (rows.times.length > 0) await visit(page, rows.times.subarray(0, room));
      room -= rows.times.length;
      from = rows.to;
    });
  }
}

/** Evaluates the rows that follow those evaluated so far. */
export async function evaluateNext(replay: Replay, page: Page, times: Float64Array) {
  const carry = replay.state === null ? new Map() : carryFromText(replay.state, page.pool);
  const derived = await evaluateRows(page, times, carry);
  replay.state = carryToText(carry, page.pool);
  return derived;
}

/** Gives a stream that carries state what its rows before `time` leave behind. */
export async function warmUp(replay: Replay, time: number): Promise<void> {
  const { context, job, hasCheckpoints } = replay;
  const { column } = job.page;
  if (!carriesState(column)) return;
  const at = { component: job.claim.component.key, from: time, to: time };
  const [around] = hasCheckpoints ? await checkpointsAround(context.tx, column.id, [at]) : [];
  replay.state = around?.before?.state ?? null;
  const range = { from: around?.before?.time ?? -Infinity, to: time };
  await forEachPage(replay, range, { sparse: true }, async (page, times) => {
    await evaluateNext(replay, page, times);
  });
}
