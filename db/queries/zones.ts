import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import type { displacedSamples, zoneRules } from "../schema.ts";
import { MARKED_HEADS } from "./marks.ts";
import { array, given, STREAM_KEY, type StreamKey, select } from "./statements.ts";

export type ZoneRecord = typeof zoneRules.$inferSelect;

export const loadZoneRecords = (tx: Transaction) => select<ZoneRecord>(tx, sql`select * from zone_rules order by zone`);

/** The caller holds the exclusive lock on the catalog and gives it a new version, by which other servers notice. */
export async function saveZoneRecords(tx: Transaction, records: readonly ZoneRecord[]): Promise<void> {
  await tx.execute(
    sql`insert into zone_rules (zone, release, rules)
      select zone, release, rules from ${given(records, { zone: "text", release: "text", rules: "text" })}
      on conflict (zone) do update set release = excluded.release, rules = excluded.rules`,
  );
}

/** Each template with each zone that one of its components has for itself; null for those that have none. */
export const ownZonesByTemplate = (tx: Transaction) =>
  select<{ template: number; zone: string | null }>(tx, sql`select distinct template, zone from components`);

/** The same without the nulls, with how many components have the zone and the first of their ids. */
export const countOwnZones = (tx: Transaction) =>
  select<{ template: number; zone: string; count: number; firstId: string }>(
    tx,
    sql`select template, zone, count(*)::int4, min(id) as "firstId" from components where zone is not null
      group by template, zone order by template, zone`,
  );

export const componentsInOwnZone = (tx: Transaction, template: number, zone: string | null) =>
  select<{ key: number; id: string }>(
    tx,
    sql`select key, id from components where template = ${template} and zone is not distinct from ${zone}::text order by key`,
  );

export const failedStreams = (tx: Transaction, columns: readonly number[]) =>
  select<StreamKey>(
    tx,
    sql`select component, column_id as "column" from ${MARKED_HEADS}
      where column_id = any(${array("int4", columns)}) and state in ('FAILED', 'THROTTLED')`,
  );

export type DisplacedRow = typeof displacedSamples.$inferSelect;

export async function insertDisplaced(tx: Transaction, rows: readonly DisplacedRow[]): Promise<void> {
  if (rows.length === 0) return;
  await tx.execute(
    sql`insert into displaced_samples (component, column_id, time_ms, value)
      select component, "column", time, value from ${given(rows, { ...STREAM_KEY, time: "float8", value: "text" })}
      on conflict (component, column_id, time_ms) do update set value = excluded.value`,
  );
}

/** In time order, with the position of each one's stream from 1. */
export const loadDisplaced = (tx: Transaction, streams: readonly StreamKey[]) =>
  select<{ n: number; time: number; value: string }>(
    tx,
    sql`select n::int4, d.* from ${given(streams, STREAM_KEY)}, lateral (select time_ms as time, value
      from displaced_samples where component = given.component and column_id = given."column" offset 0) d order by time`,
  );
