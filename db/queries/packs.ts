// The rows of `head_packs`. Each holds the heads of one column for 32 consecutive component keys.
import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { array, given, givenBytes, select } from "./statements.ts";

export const PACK_HEADS = 32;

export const packOf = (component: number): number => Math.floor(component / PACK_HEADS);

export interface PackKey {
  column: number;
  pack: number;
}

export interface Pack extends PackKey {
  /** 0 until it is first stored. */
  version: number;
  stamp: number;
  data: Uint8Array;
  notes: string | null;
}

/** What SQL needs to know of a pack's heads, since it cannot read their bytes. db/schema.ts describes each. */
export interface PackSummary {
  filled: number;
  samples: number;
  marks: string | null;
}

const PACK_KEY = { column: "int4", pack: "int8" } as const;

/** The rows that exist, each with the position of its key from 1. One whose stamp is as given comes without its data. */
export function selectPacks(tx: Transaction, known: readonly (PackKey & { stamp: number })[]) {
  // `distinct on` keeps it a look-up, as `limit 1` would, which Citus refuses here.
  return select<{ n: number; version: number; stamp: number; data: Uint8Array | null; notes: string | null }>(
    tx,
    sql`select n::int4, p.version, p.stamp, case when p.stamp <> given.stamp then data end as data,
        case when p.stamp <> given.stamp then notes end as notes
      from ${given(known, { ...PACK_KEY, stamp: "int8" })}, lateral (select distinct on (pack) version, stamp, data, notes
        from head_packs where column_id = given."column" and pack = given.pack) p`,
  );
}

/** False if some row is not of the version before the given one. */
export async function upsertPacks(tx: Transaction, packs: readonly (Pack & PackSummary)[]): Promise<boolean> {
  if (packs.length === 0) return true;
  const numbers = { version: "int8", stamp: "int8", filled: "int4", samples: "int8" } as const;
  const [saved] = await select<{ count: number }>(
    tx,
    sql`with saved as (
      insert into head_packs (column_id, pack, version, stamp, filled, samples, marks, notes, data)
      select "column", pack, version, stamp, filled, samples, marks, notes, ${givenBytes(packs.map(({ data }) => data))}
      from ${given(packs, { ...PACK_KEY, ...numbers, marks: "text", notes: "text" })}
      on conflict (column_id, pack) do update set version = excluded.version, stamp = excluded.stamp,
        filled = excluded.filled, samples = excluded.samples, marks = excluded.marks, notes = excluded.notes,
        data = excluded.data
      where head_packs.version + 1 = excluded.version returning 1
    ) select count(*)::int4 from saved`,
  );
  return saved?.count === packs.length;
}

export async function deletePacks(tx: Transaction, packs: readonly PackKey[]): Promise<void> {
  if (packs.length === 0) return;
  await tx.execute(
    sql`delete from head_packs using ${given(packs, PACK_KEY)}
      where column_id = given."column" and head_packs.pack = given.pack`,
  );
}

/** Those of the columns that have a head on any component. */
export async function columnsWithHeads(tx: Transaction, columns: readonly number[], from: number, to: number) {
  const rows = await select<{ column: number }>(
    tx,
    sql`select distinct column_id as "column" from head_packs
      where column_id = any(${array("int4", columns)}) and pack between ${packOf(from)} and ${packOf(to)}`,
  );
  return rows.map(({ column }) => column);
}
