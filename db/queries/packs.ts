// The rows of `head_packs`. Each holds the heads of one column for 32 consecutive component keys.

import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { copyOneRow } from "./copy.ts";
import { array, arrayText, given, select, startsOf } from "./statements.ts";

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

/** From here on, COPY's round trip costs less than sending the bytes as text. */
const COPIED_BYTES = 32 * 1024;

/**
 * Stores each pack over the version before it, and fails with a serialization failure if that is not the stored one.
 * The trigger of `head_pack_batches` does it: see the migration of that name.
 */
export async function upsertPacks(tx: Transaction, packs: readonly (Pack & PackSummary)[]): Promise<void> {
  if (packs.length === 0) return;
  const parts = packs.map(({ data }) => data);
  const listOf = (field: Exclude<keyof (Pack & PackSummary), "data">) => packs.map((pack) => pack[field]);
  const lists = [
    ...(["column", "pack", "version", "stamp", "samples", "filled"] as const).map((field) =>
      arrayText("int8", listOf(field)),
    ),
    ...(["marks", "notes"] as const).map((field) => arrayText("text", listOf(field))),
    arrayText("int4", startsOf(parts)),
    arrayText(
      "int4",
      parts.map(({ length }) => length),
    ),
  ];
  if (parts.reduce((sum, { length }) => sum + length, 0) >= COPIED_BYTES) {
    await copyOneRow(tx, "head_pack_batches", [...lists.map((list) => [Buffer.from(list)]), parts]);
  } else {
    await tx.execute(sql`insert into head_pack_batches values ${[...lists, Buffer.concat(parts)]}`);
  }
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
