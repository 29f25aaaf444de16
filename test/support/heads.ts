import { sql } from "drizzle-orm";
import { loadHeads, saveHeads } from "../../api/engine/storage/heads.ts";
import type { Transaction } from "../../db/connection/database.ts";
import type { Head } from "../../db/queries/heads.ts";

/** Every stored head, by column and then by component. */
export async function allHeads(tx: Transaction): Promise<Head[]> {
  const streams = await tx.execute(
    sql`select pack * 32 + slot as component, column_id as "column" from head_packs, generate_series(0, 31) slot order by 2, 1`,
  );
  return (await loadHeads(tx, streams as never)).filter(({ version }) => version > 0);
}

/** Stores what `change` gives for each head, behind the engine's back. Gives the heads that it changed, as they were. */
export async function tamperWithHeads(
  tx: Transaction,
  change: (head: Head, all: Head[]) => Partial<Head> | false | null,
): Promise<Head[]> {
  const all = await allHeads(tx);
  const changes = all.map((head) => change(head, all));
  await saveHeads(
    tx,
    all.flatMap((head, i) => (changes[i] ? { ...head, ...changes[i] } : [])),
  );
  return all.filter((_, i) => changes[i]);
}

/** With the lowest bit of one byte inverted. */
export const withFlippedBit = (bytes: Uint8Array, at: number): Uint8Array =>
  Uint8Array.from(bytes, (byte, i) => (i === at ? byte ^ 1 : byte));
