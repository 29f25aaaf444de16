// A unit belongs to one transaction at a time, which must see all that the owners before it committed.
// An advisory lock gives the first without waiting. Rewriting the unit's row gives the second: if an owner has committed
// since this transaction's snapshot, Postgres refuses that with a serialization failure.
import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import type { StaleRow } from "./packed-stale.ts";
import { takingOf } from "./stale.ts";
import { array, select } from "./statements.ts";

/** Whose units a queue's entries belong to. */
export interface Ownership {
  /** A column's id. */
  owner: number;
  /** All its components are one unit. */
  isWhole: boolean;
}

const WHOLE = -1;

/** No column has this id. */
const EXPANSION = 0;

/** Advisory locks belong to the whole database, so the table's id keeps apart those of Headraces in other schemas. */
const claimOf = (owner: number, units: SQL, most: number) =>
  sql`insert into units (column_id, unit) select ${owner}::int4, unit from unnest(${units}) unit
    where pg_try_advisory_xact_lock(${owner}::int4 # 'units'::regclass::oid::int4, unit) limit ${most}
    on conflict (column_id, unit) do update set unit = excluded.unit returning unit`;

/** Claims the first `most` of the units that no other transaction has, and takes their rows out of a queue. */
export function claimStale(
  tx: Transaction,
  queue: number,
  { owner, isWhole }: Ownership,
  units: readonly number[],
  most = units.length,
): Promise<StaleRow[]> {
  const taken = isWhole ? sql`(select ${array("int4", units.slice(0, most))} from claimed)::int4[]` : null;
  return select<StaleRow>(
    tx,
    sql`with claimed as (${claimOf(owner, array("int4", isWhole ? [WHOLE] : units), most)})
      ${takingOf(queue, taken ?? sql`array(select unit from claimed)`)}`,
  );
}

/** All changes are one unit. False if there are none, or another transaction has them. */
export async function claimChanges(tx: Transaction): Promise<boolean> {
  const ifAny = sql`(select array[${WHOLE}::int4] from changes order by ticket limit 1)`;
  return (await select(tx, claimOf(EXPANSION, ifAny, 1))).length > 0;
}
