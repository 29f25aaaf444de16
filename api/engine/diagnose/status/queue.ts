// Which streams have work ahead of them: their own, or a precedent's.

import { countStale } from "../../../../db/queries/stale.ts";
import type { StreamKey } from "../../../../db/queries/statements.ts";
import { busyColumns } from "../../../../db/queries/status.ts";
import { groupBy } from "../../../groups.ts";
import type { Column } from "../../../language/definitions.ts";
import { firstWhere } from "../../../time/ranges.ts";
import { expand } from "../../invalidate/expand.ts";
import { peekQueued } from "../../invalidate/queued.ts";
import type { Context } from "../../model/context.ts";
import { loadHeads } from "../../storage/heads.ts";
import { distinct, inGroups, tagOf } from "./batches.ts";
import { streamsRead, variablesOnOthers } from "./graph.ts";

export interface Queue {
  /** How many stale ranges each stream has, or is about to have. */
  count(streams: readonly StreamKey[]): Promise<number[]>;
  /** The columns in which some stream has work ahead. */
  busy: Set<number>;
  /** So many changes wait that any stream may have work ahead. */
  overflows: boolean;
}

/** The ids of the derived columns among these and all that they read, at any depth. */
function upstreamOf(columns: Iterable<Column>): number[] {
  const found = new Set(columns);
  for (const column of found) for (const { input } of variablesOnOthers(column)) found.add(input);
  return [...found].filter(({ derivation }) => derivation).map(({ id }) => id);
}

/** The queue, as far as it concerns these columns and their precedents. */
export async function loadQueue(context: Context, columns: readonly Column[]): Promise<Queue> {
  const { tx } = context;
  const upstream = new Set(upstreamOf(columns));
  const [{ changes, isAll }, busy] = await Promise.all([peekQueued(context), busyColumns(tx, [...upstream])]);
  // A write that was just acknowledged is not yet in the queue of stale ranges, but its dependents are already pending.
  const upcoming = await expand(context, changes, { wanted: ({ id }) => upstream.has(id) });
  function countUpcoming({ column, component }: StreamKey): number {
    const keys = upcoming.find((ranges) => ranges.column === column)?.components ?? [];
    return firstWhere(keys, (key) => key > component) - firstWhere(keys, (key) => key >= component);
  }
  return {
    async count(streams) {
      const stale = streams.some(({ column }) => busy.includes(column)) ? await countStale(tx, streams) : [];
      return streams.map((stream, i) => (stale[i] ?? 0) + countUpcoming(stream));
    },
    busy: new Set([...busy, ...upcoming.map(({ column }) => column)]),
    overflows: !isAll,
  };
}

/** The tags of streams with a precedent, at any depth, whose work is queued or scheduled. An empty queue costs nothing. */
export async function behindQueuedWork(
  context: Context,
  queue: Queue,
  streams: readonly StreamKey[],
): Promise<Set<string>> {
  if (queue.overflows) return new Set(streams.map(tagOf));
  const behind = new Set<string>();
  if (queue.busy.size === 0) return behind;
  const leadsToWork = ({ input }: { input: Column }) => upstreamOf([input]).some((id) => queue.busy.has(id));
  const reads: { reader: string; read: string }[] = [];
  const seen = new Map(streams.map((stream) => [tagOf(stream), stream]));
  for (let level = distinct(streams); level.length > 0; ) {
    const found = await inGroups(
      level,
      ({ column }) => context.catalog.columns.get(column),
      (column, group) => {
        const variables = column ? variablesOnOthers(column).filter(leadsToWork) : [];
        return streamsRead(
          context,
          variables,
          group.map(({ component }) => component),
        );
      },
    );
    for (const [i, reader] of level.entries()) {
      for (const read of found[i] ?? []) reads.push({ reader: tagOf(reader), read: tagOf(read) });
    }
    level = distinct(found.flat()).filter((stream) => !seen.has(tagOf(stream)));
    for (const stream of level) seen.set(tagOf(stream), stream);
  }

  const readers = groupBy(reads, ({ read }) => read);
  const suspects = [...seen].flatMap(([tag, stream]) =>
    readers.has(tag) && queue.busy.has(stream.column) ? [stream] : [],
  );
  const [counts, heads] = await Promise.all([queue.count(suspects), loadHeads(context.tx, suspects)]);
  const working = new Set(heads.filter(({ state }, i) => counts[i] || state === "PENDING").map(tagOf));
  for (const tag of working) {
    for (const { reader } of readers.get(tag) ?? []) {
      behind.add(reader);
      working.add(reader);
    }
  }
  return behind;
}
