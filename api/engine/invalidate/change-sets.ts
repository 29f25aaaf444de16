// Changes as columns, and as the rows of the queue.
//
// A row's `data` is big-endian doubles. For each of `COLUMNS` it has a count of runs, and then a length, a first value and a
// step for each run. After a count of 0 comes a value for each entry instead. An entry with `NEW_TICKET` has its row's ticket.
import { type Change, type ChangeRow, NEW_TICKET } from "../../../db/queries/changes.ts";
import { groupBy } from "../../groups.ts";
import type { SampleChanges } from "../model/queues.ts";

/** Changes of one kind to one subject. Where components came or went, `column` is their template's id. */
export interface ChangeSet extends SampleChanges {
  /** Null for changes to samples. */
  targets: string[] | null;
}

const COLUMNS = ["components", "tickets", "froms", "tos", "movedFroms", "movedTos"] as const;

export type ChangeColumns = Record<(typeof COLUMNS)[number], Float64Array>;

/** Rows are taken whole, so this bounds how far an expansion goes beyond its limit. */
const ENTRIES_PER_ROW = 2048;

const CELL_BYTES = 8;
const RUN_CELLS = 3;

export function newChangeColumns(length: number): ChangeColumns {
  const cells = new Float64Array(COLUMNS.length * length);
  const at = (i: number) => cells.subarray(i * length, (i + 1) * length);
  return { components: at(0), tickets: at(1), froms: at(2), tos: at(3), movedFroms: at(4), movedTos: at(5) };
}

export function setsOf(changes: readonly Change[]): ChangeSet[] {
  const groups = groupBy(changes, ({ subject, target }) => (target === null ? subject : -subject));
  return Array.from(groups.values(), (group) => {
    const columns = newChangeColumns(group.length);
    group.forEach((change, i) => {
      columns.components[i] = change.component;
      columns.tickets[i] = change.ticket;
      columns.froms[i] = change.from;
      columns.tos[i] = change.to;
      columns.movedFroms[i] = change.movedFrom;
      columns.movedTos[i] = change.movedTo;
    });
    const [{ subject, target }] = group;
    return {
      ...columns,
      column: subject,
      targets: target === null ? null : group.map((each) => each.target as string),
    };
  });
}

/** Writes the cells at `start`, as runs if those are shorter. Gives where they end. */
function writeColumn(view: DataView, start: number, cells: Float64Array): number {
  const plainEnd = start + (1 + cells.length) * CELL_BYTES;
  let at = start + CELL_BYTES;
  let i = 0;
  for (; i < cells.length && at + RUN_CELLS * CELL_BYTES < plainEnd; at += RUN_CELLS * CELL_BYTES) {
    const first = cells[i] as number;
    const rise = i + 1 < cells.length ? (cells[i + 1] as number) - first : 0;
    const step = Number.isFinite(rise) ? rise : 0;
    let length = 1;
    while (i + length < cells.length && cells[i + length] === first + step * length) length++;
    view.setFloat64(at, length);
    view.setFloat64(at + CELL_BYTES, first);
    view.setFloat64(at + 2 * CELL_BYTES, step);
    i += length;
  }
  if (i === cells.length) {
    view.setFloat64(start, (at - start - CELL_BYTES) / (RUN_CELLS * CELL_BYTES));
    return at;
  }
  view.setFloat64(start, 0);
  for (i = 0; i < cells.length; i++) view.setFloat64(start + (1 + i) * CELL_BYTES, cells[i] as number);
  return plainEnd;
}

/** Fills the cells from `first` to `end`. Gives where the next column starts. */
function readColumn(view: DataView, start: number, cells: Float64Array, first: number, end: number): number {
  let at = start + CELL_BYTES;
  if (view.getFloat64(start) === 0) {
    for (let i = first; i < end; i++, at += CELL_BYTES) cells[i] = view.getFloat64(at);
    return at;
  }
  for (let i = first, runs = view.getFloat64(start); runs > 0; runs--, at += RUN_CELLS * CELL_BYTES) {
    const length = view.getFloat64(at);
    const value = view.getFloat64(at + CELL_BYTES);
    const step = view.getFloat64(at + 2 * CELL_BYTES);
    for (let k = 0; k < length; k++) cells[i++] = value + step * k;
  }
  return at;
}

function rowOf(set: ChangeSet, first: number, end: number): ChangeRow {
  const entries = end - first;
  const view = new DataView(new ArrayBuffer(COLUMNS.length * (1 + entries) * CELL_BYTES));
  let bytes = 0;
  for (const name of COLUMNS) bytes = writeColumn(view, bytes, set[name].subarray(first, end));
  let oldest = Infinity;
  for (let i = first; i < end; i++)
    if (set.tickets[i] !== NEW_TICKET) oldest = Math.min(oldest, set.tickets[i] as number);
  return {
    ticket: oldest < Infinity ? oldest : NEW_TICKET,
    subject: set.column,
    entries,
    data: new Uint8Array(view.buffer, 0, bytes),
    targets: set.targets && JSON.stringify(set.targets.slice(first, end)),
  };
}

export function packed(set: ChangeSet): ChangeRow[] {
  const { length } = set.components;
  return Array.from({ length: Math.ceil(length / ENTRIES_PER_ROW) }, (_, i) =>
    rowOf(set, i * ENTRIES_PER_ROW, Math.min(length, (i + 1) * ENTRIES_PER_ROW)),
  );
}

/** One set for each subject and kind. */
export function unpacked(rows: readonly ChangeRow[]): ChangeSet[] {
  const groups = groupBy(rows, ({ subject, targets }) => (targets === null ? subject : -subject));
  return Array.from(groups.values(), (group) => {
    const columns = newChangeColumns(group.reduce((sum, { entries }) => sum + entries, 0));
    let first = 0;
    for (const { ticket, entries, data } of group) {
      const view = new DataView(data.buffer, data.byteOffset, data.length);
      const end = first + entries;
      let at = 0;
      for (const name of COLUMNS) at = readColumn(view, at, columns[name], first, end);
      for (; first < end; first++) if (columns.tickets[first] === NEW_TICKET) columns.tickets[first] = ticket;
    }
    const [{ subject, targets }] = group;
    const names = targets === null ? null : group.flatMap((row) => JSON.parse(row.targets as string) as string[]);
    return { ...columns, column: subject, targets: names };
  });
}
