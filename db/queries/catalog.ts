import { randomInt } from "node:crypto";
import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { RESTRUCTURING } from "../connection/openings.ts";
import { catalog } from "../schema.ts";
import { select } from "./statements.ts";

/** The stored catalog, unless there is none or it is still at `knownVersion`. */
export async function catalogUnless(tx: Transaction, knownVersion: number) {
  const query = sql`select version, definitions from catalog where version <> ${knownVersion}`;
  return (await select<typeof catalog.$inferSelect>(tx, query))[0];
}

/** The version is random, since a count would come again after a failover that lost the last definitions. */
export async function replaceCatalog(tx: Transaction, definitions: string): Promise<void> {
  await tx.delete(catalog);
  await tx.insert(catalog).values({ version: randomInt(1, 2 ** 30), definitions });
}

export async function lockCatalog(tx: Transaction): Promise<void> {
  await tx.execute(sql.raw(RESTRUCTURING));
}
