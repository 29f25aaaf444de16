// What a transaction records so that the deriver can find what it made stale.

import type { Transaction } from "../../../db/connection/database.ts";
import { type Change, insertChangeRows, NEW_TICKET } from "../../../db/queries/changes.ts";
import type { ComponentRow } from "../../../db/queries/components.ts";
import type { Head } from "../../../db/queries/heads.ts";
import type { LinkRow } from "../../../db/queries/links.ts";
import { ALL_TIME, hull, isEmpty, NO_TIME, type Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { dependentsOf } from "../model/dependents.ts";
import type { SampleChanges } from "../model/queues.ts";
import { type ChangeSet, packed, setsOf } from "./change-sets.ts";

function change(
  subject: number,
  component: number,
  { from, to }: Range,
  moved: Range,
  target: string | null,
  ticket = NEW_TICKET,
): Change {
  return { ticket, subject, component, from, to, movedFrom: moved.from, movedTo: moved.to, target };
}

/** `moved` holds the times at which a link to the stream makes its new start or reach matter. */
export function sampleChanges(stream: Head, changed: readonly Range[], moved: Range, ticket = NEW_TICKET): Change[] {
  const ranges = changed.length > 0 || isEmpty(moved) ? changed : [NO_TIME];
  return ranges.map((range) => change(stream.column, stream.component, range, moved, null, ticket));
}

/** The link began or ceased to hold its target over the row's range. */
export const linkChange = (row: LinkRow): Change => change(row.column, row.component, row, NO_TIME, row.target);

/**
 * Links name a component by its id or its UUID, so each has a change. `isEmpty` says that it is new, and that any
 * samples it gets record their own changes.
 */
export const componentChanges = ({ template, key, id, uuid }: ComponentRow, { isEmpty = false } = {}): Change[] =>
  [id, uuid].map((name) => change(template, key, isEmpty ? NO_TIME : ALL_TIME, ALL_TIME, name));

/** A first time and a reach, which are Infinity and -Infinity when there is none. */
export type Extent = Pick<Head, "first" | "last">;

export function movedBetween(before: Extent, after: Extent): Range {
  const first = { from: Math.min(before.first, after.first), to: Math.max(before.first, after.first) + 1 };
  const last = { from: Math.floor(Math.min(before.last, after.last)), to: Infinity };
  return hull(before.first === after.first ? NO_TIME : first, before.last === after.last ? NO_TIME : last);
}

/** Stores them whether or not a definition reads them. */
export const storeChanges = (tx: Transaction, sets: readonly ChangeSet[]): Promise<void> =>
  insertChangeRows(tx, sets.flatMap(packed));

async function recordSets({ tx, catalog }: Context, sets: readonly ChangeSet[]): Promise<ChangeSet[]> {
  const read = sets.filter(
    ({ column, components }) => components.length > 0 && dependentsOf(catalog, column).length > 0,
  );
  await storeChanges(tx, read);
  return read;
}

/** Stores and gives those that some definition reads. */
export const recordChanges = (context: Context, changes: readonly Change[]): Promise<ChangeSet[]> =>
  recordSets(context, setsOf(changes));

/** `recordChanges` for many streams of one column. It has read the columns by the time that it returns its promise. */
export const recordSampleChanges = (context: Context, changes: SampleChanges): Promise<ChangeSet[]> =>
  recordSets(context, [{ ...changes, targets: null }]);
