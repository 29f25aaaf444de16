import { randomInt } from "node:crypto";
import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { RESTRUCTURING } from "../connection/openings.ts";
import { catalog } from "../schema.ts";
import { GRAPH_VERSION } from "./graph-log.ts";
import { select } from "./statements.ts";

/** The version of the graph, and the stored catalog, unless there is none or it is still at `knownVersion`. */
export async function versionsSeen(tx: Transaction, knownVersion: number) {
  const [row] = await select<{ graph: number | null; version: number | null; definitions: string }>(
    tx,
    sql`select ${GRAPH_VERSION} as graph, version, definitions
      from (select) one left join catalog on version <> ${knownVersion}`,
  );
  const { graph = null, version = null, definitions = "" } = row ?? {};
  return { graph, stored: version === null ? undefined : { version, definitions } };
}

/** The version is random, since a count would come again after a failover that lost the last definitions. */
export async function replaceCatalog(tx: Transaction, definitions: string): Promise<void> {
  await tx.delete(catalog);
  await tx.insert(catalog).values({ version: randomInt(1, 2 ** 30), definitions });
}

export async function lockCatalog(tx: Transaction): Promise<void> {
  await tx.execute(sql.raw(RESTRUCTURING));
}
