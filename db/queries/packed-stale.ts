// A row of `stale` holds the entries that share a column, a unit and a ticket.
import { type SQL, sql } from "drizzle-orm";
import type { stale } from "../schema.ts";

/** Component keys in a unit. An entry names its key by one byte, and no pack of heads lies in two units. */
export const UNIT_KEYS = 256;

const RANGE_BYTES = 16;

/** Rows of one column to derive again. An empty range asks only that the stream's start and reach be looked at. */
export interface StaleRanges {
  column: number;
  components: Float64Array;
  froms: Float64Array;
  tos: Float64Array;
  tickets: Float64Array;
}

export const staleRangesOf = (
  column: number,
  entries: readonly Record<"component" | "from" | "to" | "ticket", number>[],
): StaleRanges => ({
  column,
  components: new Float64Array(entries.map(({ component }) => component)),
  froms: new Float64Array(entries.map(({ from }) => from)),
  tos: new Float64Array(entries.map(({ to }) => to)),
  tickets: new Float64Array(entries.map(({ ticket }) => ticket)),
});

export type StaleRow = typeof stale.$inferSelect;

export const unitOf = (component: number): number => Math.floor(component / UNIT_KEYS);

function rowOf({ column, components, froms, tos, tickets }: StaleRanges, indexes: readonly number[]): StaleRow {
  const first = indexes[0] as number;
  const unit = unitOf(components[first] as number);
  const offsets = new Uint8Array(indexes.length);
  let [from, to, isUniform] = [froms[first] as number, tos[first] as number, true];
  for (let at = 0; at < indexes.length; at++) {
    const i = indexes[at] as number;
    offsets[at] = (components[i] as number) - unit * UNIT_KEYS;
    isUniform &&= froms[i] === from && tos[i] === to;
  }
  const ranges = new Uint8Array(isUniform ? 0 : RANGE_BYTES * indexes.length);
  if (!isUniform) {
    const view = new DataView(ranges.buffer);
    [from, to] = [Infinity, -Infinity];
    for (let at = 0; at < indexes.length; at++) {
      const start = froms[indexes[at] as number] as number;
      const end = tos[indexes[at] as number] as number;
      view.setFloat64(RANGE_BYTES * at, start, true);
      view.setFloat64(RANGE_BYTES * at + 8, end, true);
      if (start >= end) continue;
      from = Math.min(from, start);
      to = Math.max(to, end);
    }
  }
  return { column, unit, ticket: tickets[first] as number, offsets, from, to, ranges };
}

/** Entries stay as they are, and are never merged: a paused script knows its own by their ranges and tickets. */
export function packStale(entries: StaleRanges): StaleRow[] {
  const byTicket = new Map<number, Map<number, number[]>>();
  let [lastTicket, lastUnit, indexes] = [Number.NaN, Number.NaN, [] as number[]];
  for (let i = 0; i < entries.components.length; i++) {
    const ticket = entries.tickets[i] as number;
    const unit = unitOf(entries.components[i] as number);
    if (ticket !== lastTicket || unit !== lastUnit) {
      const byUnit = byTicket.get(ticket) ?? new Map<number, number[]>();
      indexes = byUnit.get(unit) ?? [];
      byTicket.set(ticket, byUnit.set(unit, indexes));
      lastTicket = ticket;
      lastUnit = unit;
    }
    indexes.push(i);
  }
  return [...byTicket.values()].flatMap((byUnit) => Array.from(byUnit.values(), (group) => rowOf(entries, group)));
}

/** In the order of the rows. */
export function unpackStale(column: number, rows: readonly StaleRow[]): StaleRanges {
  const count = rows.reduce((sum, { offsets }) => sum + offsets.length, 0);
  const cells = () => new Float64Array(count);
  const [components, froms, tos, tickets] = [cells(), cells(), cells(), cells()];
  let start = 0;
  for (const { unit, ticket, offsets, from, to, ranges } of rows) {
    const view = ranges.length > 0 ? new DataView(ranges.buffer, ranges.byteOffset, ranges.length) : null;
    for (let i = 0; i < offsets.length; i++) {
      components[start + i] = unit * UNIT_KEYS + (offsets[i] as number);
      froms[start + i] = view ? view.getFloat64(RANGE_BYTES * i, true) : from;
      tos[start + i] = view ? view.getFloat64(RANGE_BYTES * i + 8, true) : to;
      tickets[start + i] = ticket;
    }
    start += offsets.length;
  }
  return { column, components, froms, tos, tickets };
}

/** The entries of the streams that are wanted, and those of the others. */
export function splitStale(entries: StaleRanges, isWanted: (component: number) => boolean): [StaleRanges, StaleRanges] {
  const wanted = entries.components.map((component) => Number(isWanted(component)));
  const part = (mark: number): StaleRanges => {
    const of = (cells: Float64Array) => cells.filter((_, i) => wanted[i] === mark);
    const { column, components, froms, tos, tickets } = entries;
    return { column, components: of(components), froms: of(froms), tos: of(tos), tickets: of(tickets) };
  };
  return [part(1), part(0)];
}

const KEYS = sql.raw(String(UNIT_KEYS));

/** The statement that queues one range of each stream that a query gives as `column_id`, `component` and `ticket`. */
export const queueingOf = (streams: SQL, { from, to }: { from: number; to: number }): SQL =>
  sql`insert into stale (column_id, unit, ticket, offsets, from_ms, to_ms, ranges)
    select column_id, component / ${KEYS}, ticket,
      string_agg(set_byte(' '::bytea, 0, (component % ${KEYS})::int4), ''::bytea order by component),
      ${from}::float8, ${to}::float8, ''::bytea
    from (${streams}) streams group by 1, 2, 3 order by 1, 2`;

/** The query that gives the `component` of each of a column's entries. */
export const queuedComponents = (column: number): SQL =>
  sql`select unit::int8 * ${KEYS} + get_byte(offsets, generate_series(0, length(offsets) - 1)) as component
    from stale where column_id = ${column}`;
