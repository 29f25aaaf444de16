import type { Column } from "../../language/definitions.ts";
import { extent, NO_TIME, type Range } from "../../time/ranges.ts";

/** What a commit did to one stream. The range is that of the changed samples' times, and empty if only the state changed. */
export interface Update extends Range {
  derived: boolean;
  template: string;
  stream: string;
  /** Null if a whole column is deleted. */
  component: string | null;
  deleted: boolean;
}

/** Null matches any name. */
export interface UpdateFilter {
  derived: boolean;
  template: string | null;
  stream: string | null;
  component: string | null;
}

/** `changed` is normalized. */
export function updateOf(column: Column, component: string | null, changed: readonly Range[]): Update {
  const { from, to } = changed.length > 0 ? extent(changed) : NO_TIME;
  const derived = column.derivation !== null;
  return { derived, template: column.template.name, stream: column.name, component, deleted: false, from, to };
}

export const deletionOf = (column: Column, component: string | null): Update => ({
  ...updateOf(column, component, []),
  deleted: true,
});

/** The updates of many streams of one column, with no object for each. It is cheap to keep, and to send to another thread. */
export interface UpdateBatch extends Pick<Update, "derived" | "template" | "stream"> {
  /** The components' ids, with `ID_SEPARATOR` between them. */
  ids: string;
  /** The `from` and `to` of each. */
  ranges: Float64Array;
}

export type Updates = (Update | UpdateBatch)[];

/** No id holds it, since Postgres cannot store it. */
const ID_SEPARATOR = "\0";

/** For many streams of one column: their ids, and the `from` and `to` of each one's changed samples. */
export function noteUpdates(updates: Updates, column: Column, ids: readonly string[], ranges: Float64Array): void {
  if (ids.length === 0) return;
  const { derived, template, stream } = updateOf(column, null, []);
  updates.push({ derived, template, stream, ids: ids.join(ID_SEPARATOR), ranges: ranges.slice(0, 2 * ids.length) });
}

/** How many streams it tells of. */
export const sizeOfUpdate = (update: Update | UpdateBatch): number => ("ids" in update ? update.ranges.length / 2 : 1);

/** Visits each stream's update with its index. Of a batch, it passes over the components that are not wanted. */
export function forEachUpdate(
  update: Update | UpdateBatch,
  visit: (update: Update, index: number) => void,
  isWanted = (_component: string) => true,
): void {
  if (!("ids" in update)) {
    visit(update, 0);
    return;
  }
  const { derived, template, stream, ids, ranges } = update;
  ids.split(ID_SEPARATOR).forEach((component, i) => {
    if (!isWanted(component)) return;
    const [from, to] = [ranges[2 * i] as number, ranges[2 * i + 1] as number];
    visit({ derived, template, stream, component, deleted: false, ...(from < to ? { from, to } : NO_TIME) }, i);
  });
}
