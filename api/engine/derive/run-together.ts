// The first part of a run: it derives at once all the stale streams that need nothing but values.

import { Plans } from "../../../core-wasm/batch/plans.ts";
import { exclusively, indexesInCore } from "../../../core-wasm/host.ts";
import { lowerBound, positionsIn } from "../../../core-wasm/samples.ts";
import { groupBy } from "../../groups.ts";
import type { DerivedColumn } from "../../language/definitions.ts";
import { loadBatch } from "../batch/load.ts";
import { hideNotices, restoreNotices } from "../batch/old-notices.ts";
import { deriveInZone } from "../batch/together.ts";
import type { Surroundings } from "../evaluate/page.ts";
import { type Components, componentsWithKeys } from "../graph/directory.ts";
import { distinctKeys } from "../graph/key-index.ts";
import { recordSampleChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { dependentsOf } from "../model/dependents.ts";
import { entryAt, type StaleEntry, type StaleRanges, staleRangesOf } from "../model/queues.ts";
import { noteUpdates } from "../model/update.ts";
import { Outbox } from "../storage/outbox.ts";

export interface TogetherReport {
  /** The components whose streams it has derived, or that are gone. */
  finished: number[];
  /** The entries of the streams that must be derived one by one, and of those that it has not come to. */
  apart: StaleEntry[];
  unreached: StaleEntry[];
}

const has = (keys: Float64Array, key: number) => keys[lowerBound(keys, key)] === key;

function entriesOf(stale: StaleRanges, keys: Float64Array): StaleRanges {
  const entries = Array.from(stale.components, (_, i) => entryAt(stale, i));
  return staleRangesOf(
    stale.column,
    entries.filter(({ component }) => has(keys, component)),
  );
}

function byZone({ zones }: Components, order: Int32Array): [string | null, Int32Array][] {
  if (!zones) return [[null, order]];
  return [...groupBy([...order], (stream) => zones[stream] ?? null)].map(([zone, own]) => [zone, indexesInCore(own)]);
}

function storeResults(context: Context, column: DerivedColumn, { ids }: Components, plans: Plans, runMs: number) {
  const { changes, updated, updatedRanges } = plans.record(context.now, runMs);
  const updatedIds: string[] = [];
  for (const stream of updated) updatedIds.push(ids[stream] as string);
  if (updated.length > 0) noteUpdates(context.updates, column, updatedIds, updatedRanges);
  const isRead = changes.components.length > 0 && dependentsOf(context.catalog, column.id).length > 0;
  return isRead && recordSampleChanges(context, { column: column.id, ...changes });
}

export async function runTogether(
  context: Context,
  surroundings: Surroundings,
  given: StaleRanges,
  isOver: () => boolean,
): Promise<TogetherReport> {
  const { column } = surroundings;
  const asked = distinctKeys(given.components);
  const components = await componentsWithKeys(context, column.template, asked);
  const { keys } = components;
  const gone = keys.length < asked.length ? [...asked].filter((key) => !has(keys, key)) : [];
  const report: TogetherReport = { finished: gone, apart: [], unreached: [] };
  if (keys.length === 0) return report;
  const stale = gone.length > 0 ? entriesOf(given, keys) : given;
  const open = await loadBatch(context, column, components);

  await exclusively(async () => {
    const began = performance.now();
    const { heads, inputs } = open();
    const noticed = await hideNotices(context, heads);
    const positions = positionsIn(keys, stale.components);
    const plans = new Plans(heads.cells, keys.length, { ...stale, positions });
    const outbox = new Outbox(context, heads);
    const together = { surroundings, inputs, noticed, heads, plans, outbox, type: column.type };
    // The time limit counts from the first question.
    isOver();
    for (const [zone, streams] of byZone(components, plans.order)) {
      if (!(await deriveInZone(context, together, zone, streams, isOver)) || isOver()) break;
    }

    const before = report.finished.length;
    for (let stream = 0; stream < keys.length; stream++) {
      if (plans.stageOf(stream) === "derived") report.finished.push(keys[stream] as number);
    }
    const derived = report.finished.length - before;
    for (let i = 0; derived < keys.length && i < positions.length; i++) {
      const stage = plans.stageOf(positions[i] as number);
      if (stage !== "derived") (stage === "apart" ? report.apart : report.unreached).push(entryAt(stale, i));
    }
    const runMs = Math.round((1000 * (performance.now() - began)) / Math.max(1, derived)) / 1000;
    const recording = storeResults(context, column, components, plans, runMs);
    restoreNotices(heads, plans, noticed);
    await Promise.all([recording, outbox.close()]);
  });
  return report;
}
