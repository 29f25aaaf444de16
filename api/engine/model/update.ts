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

/** For many streams of one column: their ids, and the `from` and `to` of each one's changed samples. */
export function noteUpdates(updates: Update[], column: Column, ids: readonly string[], ranges: Float64Array): void {
  for (const [i, id] of ids.entries()) {
    const range = { from: ranges[2 * i] as number, to: ranges[2 * i + 1] as number };
    updates.push(updateOf(column, id, range.from < range.to ? [range] : []));
  }
}
