// Takes one stream through the deriver's own steps, a page at a time, without storing what comes of it.

import { exclusively, inCore } from "../../../../core-wasm/host.ts";
import { checkpointsAround } from "../../../../db/queries/checkpoints.ts";
import type { ComponentRow } from "../../../../db/queries/components.ts";
import { Refusal } from "../../../errors.ts";
import type { DerivedColumn } from "../../../language/definitions.ts";
import { NO_TIME, overlap, type Range } from "../../../time/ranges.ts";
import type { Claim } from "../../batch/claims.ts";
import { loadClaims } from "../../batch/claims.ts";
import { draftJob, type Job, surroundingsOf } from "../../batch/jobs.ts";
import { evaluateRows } from "../../evaluate/evaluate.ts";
import { carryFromText, carryToText } from "../../evaluate/formula/carry.ts";
import type { Page } from "../../evaluate/page.ts";
import { firstRowsOf, freshPage } from "../../evaluate/pages.ts";
import { Interruption, pageOf, type Snapshot } from "../../evaluate/scripts/interruption.ts";
import { type DerivedPages, evaluateSeries } from "../../evaluate/scripts/series-mode.ts";
import type { Taken } from "../../model/allowance.ts";
import type { Context } from "../../model/context.ts";
import { isDerived } from "../../model/dependents.ts";
import { columnNamed } from "../../model/names.ts";
import type { Stream } from "../../model/nouns.ts";
import { carriesState } from "../../model/traits.ts";
import { existingComponents } from "../../write/components.ts";
import { derivationStatuses } from "../status/states.ts";
import type { Scripting } from "./patience.ts";
import { ShownPool } from "./values.ts";

export interface Inspecting extends Context, Scripting {
  taken?: Taken;
}

export interface Replay {
  context: Inspecting;
  job: Job;
  /** Whether the stored checkpoints agree with the definition and the inputs. */
  hasCheckpoints: boolean;
  /** What the rows so far carry into the next. */
  state: string | null;
  /** The inputs of the page being visited, if an earlier try has read them. */
  snapshot?: Snapshot;
}

export function derivedColumnNamed({ catalog }: Context, template: string, stream: string): DerivedColumn {
  const column = columnNamed(catalog, { template, stream });
  if (isDerived(column)) return column;
  throw new Refusal("BAD_VALUE", `${template}.${stream} is written, not derived. Read its samples instead.`);
}

export async function replayOf(context: Inspecting, column: DerivedColumn, component: ComponentRow): Promise<Replay> {
  const [claim] = (await loadClaims(context, column, [component], new Map())) as [Claim];
  const job = draftJob(context, await surroundingsOf(context, column, context.runScript), claim);
  const { rows } = job.bounds;
  if (rows && column.derivation.script) {
    rows.to = Math.min(rows.to, context.ends.get(component.key) ?? Infinity);
    context.ends.set(component.key, rows.to);
  }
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

/** Gives `work` the core and a page: as an earlier try had it, if a slow script interrupted that try there. */
async function onPage(replay: Replay, fresh: Page, work: (page: Page) => Promise<void>): Promise<void> {
  const { snapshots } = replay.context;
  const { ddl, derivation } = fresh.column;
  const key = `${fresh.component.key} ${fresh.range.from} ${derivation.script?.series?.lookBackMs} ${ddl}`;
  const earlier = snapshots.get(key);
  replay.snapshot = earlier && earlier.range.to <= fresh.range.to ? earlier : undefined;
  const page = replay.snapshot ? pageOf(replay.snapshot, fresh) : fresh;
  try {
    await exclusively(() => work(page));
  } catch (error) {
    // A row whose members are being watched must be read anew.
    if (error instanceof Interruption && error.snapshot && !page.observer?.target) snapshots.set(key, error.snapshot);
    throw error;
  } finally {
    replay.snapshot = undefined;
  }
}

/** Visits the rows in a range, a page at a time, up to `limit` in all. `sparse` skips intervals that must be gaps. */
export async function forEachPage(
  replay: Replay,
  range: Range,
  { limit = Infinity, sparse = false },
  visit: (page: Page, times: Float64Array) => Promise<void> | void,
): Promise<void> {
  const { context, job } = replay;
  const { from: start, to } = overlap(range, job.bounds.rows ?? NO_TIME);
  for (let from = start, room = limit; from < to && room > 0; ) {
    const fresh = freshPage(context, { ...job.page, pool: new ShownPool(context.taken), faults: [] }, { from, to });
    await onPage(replay, fresh, async (page) => {
      const times = replay.snapshot ? inCore(replay.snapshot.times) : await firstRowsOf(page, room, sparse);
      if (times.length > 0) await visit(page, times);
      room -= times.length;
      from = page.range.to;
    });
  }
}

/** As `forEachPage`, for a series script. `visit` tells whether to go on. */
export async function forEachCall(
  replay: Replay,
  range: Range,
  observer: Page["observer"],
  visit: (page: Page, derived: DerivedPages) => boolean,
): Promise<void> {
  const { context, job } = replay;
  const { from: start, to } = overlap(range, job.bounds.rows ?? NO_TIME);
  for (let from = start; from < to; ) {
    const fresh: Page = { ...job.page, range: { from, to }, pool: new ShownPool(context.taken), faults: [], observer };
    await onPage(replay, fresh, async (page) => {
      const snapshot = replay.snapshot as Snapshot<DerivedPages> | undefined;
      const derived = await (snapshot?.evaluate(page, new Map()) ?? evaluateSeries(context, page, job.views ?? []));
      page.range = { from, to: Math.min(to, derived.end) };
      from = visit(page, derived) ? derived.end : to;
    });
  }
}

/** Evaluates the rows that follow those evaluated so far. */
export async function evaluateNext(replay: Replay, page: Page, times: Float64Array) {
  const carry = replay.state === null ? new Map() : carryFromText(replay.state, page.pool);
  const derived = await (replay.snapshot?.evaluate(page, carry) ?? evaluateRows(page, times, carry));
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
