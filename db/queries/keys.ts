import { eq, gt, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { keys } from "../schema.ts";

export type KeyRow = typeof keys.$inferSelect;

/** Changes take turns, so that they commit in the order of their revisions. */
export const CHANGING_KEYS = "lock table keys in exclusive mode";

/** With the clock in it, revisions go on rising after the database has been put back to an earlier state. */
const nextRevision = (now: number) => sql`(select greatest(max(revision) + 1, ${Math.floor(now)}::int8) from keys)`;

export async function insertKey(tx: Transaction, key: Omit<KeyRow, "revision" | "revokedAt">): Promise<KeyRow[]> {
  return await tx
    .insert(keys)
    .values({ ...key, revision: nextRevision(key.createdAt) })
    .returning();
}

export async function markRevoked(tx: Transaction, id: string, now: number): Promise<KeyRow[]> {
  return await tx
    .update(keys)
    .set({ revokedAt: sql`coalesce(revoked_ms, ${now})`, revision: nextRevision(now) })
    .where(eq(keys.id, id))
    .returning();
}

export async function keysChangedAfter(tx: Transaction, revision: number): Promise<KeyRow[]> {
  return await tx.select().from(keys).where(gt(keys.revision, revision)).orderBy(keys.revision);
}
