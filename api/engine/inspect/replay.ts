// Takes one stream through the deriver's own steps, a page at a time, without storing what comes of it.
import assert from "node:assert";
import { exclusively } from "../../../core-wasm/host.ts";
import { checkpointsAround } from "../../../db/checkpoints.ts";
import type { ComponentRow } from "../../../db/components.ts";
import { Refusal } from "../../errors.ts";
import { NO_TIME, overlap, type Range } from "../../time/ranges.ts";
import type { Taken } from "../allowance.ts";
import type { Stream } from "../api.ts";
import { existingComponents } from "../components.ts";
import type { Context } from "../context.ts";
import { loadClaims } from "../derive/claims.ts";
import { evaluateRows } from "../derive/evaluate.ts";
import { draftJob, type Job, surroundingsOf } from "../derive/jobs.ts";
import type { Page } from "../derive/page.ts";
import { firstRowsOf, freshPage } from "../derive/pages.ts";
import { type DerivedPages, evaluateSeries } from "../derive/series.ts";
import { carriesState } from "../derive/traits.ts";
import { carryFromText, carryToText } from "../formula/carry.ts";
import { columnNamed } from "../names.ts";
import { type DerivedColumn, isDerived } from "../readers.ts";
import type { RunScript } from "../scripts/calls.ts";
import { derivationStatuses } from "../status.ts";
import { ShownPool } from "./values.ts";

export interface Inspecting extends Context {
  runScript: RunScript;
  taken?: Taken;
}

export interface Replay {
  context: Inspecting;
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

export async function replayOf(context: Inspecting, column: DerivedColumn, component: ComponentRow): Promise<Replay> {
  const [claim] = await loadClaims(context, column, [component], new Map());
  assert(claim, "a stream that is claimed alone waits for no other");
  const job = draftJob(context, await surroundingsOf(context, column, context.runScript), claim);
  return { context, job, hasCheckpoints: false, state: null };
}

/** The stream was found in an earlier transaction, so it is looked up again. */
export async function replayOfSaved(context: Inspecting, stream: Stream): Promise<Replay> {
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
    const page = freshPage(context, { ...job.page, pool: new ShownPool(context.taken), faults: [] }, { from, to });
    await exclusively(async () => {
      const times = await firstRowsOf(page, room, sparse);
      if (times.length > 0) await visit(page, times);
      room -= times.length;
      from = page.range.to;
    });
  }
}

/** As `forEachPage`, for a series script. `visit` tells whether to go on. */
export async function forEachCall(
  { context, job }: Replay,
  range: Range,
  observer: Page["observer"],
  visit: (page: Page, derived: DerivedPages) => boolean,
): Promise<void> {
  const { from: start, to } = overlap(range, job.bounds.rows ?? NO_TIME);
  for (let from = start; from < to; ) {
    const page: Page = { ...job.page, range: { from, to }, pool: new ShownPool(context.taken), faults: [], observer };
    await exclusively(async () => {
      const derived = await evaluateSeries(context, page, job.views ?? []);
      page.range = { from, to: Math.min(to, derived.end) };
      from = visit(page, derived) ? derived.end : to;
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
