import type postgres from "postgres";
import { openConnection } from "../connection/connections.ts";
import { MIGRATION_LOCK, migrate, shippedMigrations } from "../connection/migrate.ts";
import { APPLICATION_NAME } from "../connection/session.ts";
import { UnusableDatabase } from "../connection/unusable.ts";
import { CITUS_OBJECTS, PROBE } from "./snapshot.ts";

/** Each shard costs most statements a round trip, but a cluster cannot grow to more workers than it has shards. */
const SHARDS_PER_WORKER = 2;

/** Of the connections on which a server runs its transactions. */
const SERVER_NAME = `^${APPLICATION_NAME} [0-9a-f-]{36}$`;

export interface Distribution {
  shards: number;
  workers: number;
  /** False if the database was distributed already. */
  isNew: boolean;
}

/** Gives the number of workers. */
async function checkCluster(client: postgres.Sql): Promise<number> {
  if ((await client`SELECT FROM pg_extension WHERE extname = 'citus'`).length === 0) {
    throw new UnusableDatabase("This database has no Citus. Run CREATE EXTENSION citus in it, on every node.");
  }
  const [cluster] = await client`SELECT count(*) AS workers, has_table_privilege('pg_dist_transaction', 'update')
      AND has_function_privilege('recover_prepared_transactions()', 'execute') AS "isAllowed"
    FROM pg_dist_node WHERE groupid <> 0 AND isactive AND noderole = 'primary' AND shouldhaveshards`;
  if (!cluster?.workers) {
    throw new UnusableDatabase("This database has no Citus workers. Add each with SELECT citus_add_node(host, port).");
  }
  if (!cluster.isAllowed) {
    throw new UnusableDatabase(
      "This role cannot take a snapshot of the cluster. " +
        "Grant it UPDATE on pg_dist_transaction and EXECUTE on recover_prepared_transactions().",
    );
  }
  return cluster.workers;
}

async function shardTables(tx: postgres.TransactionSql, shards: number): Promise<void> {
  const servers = await tx`SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND application_name ~ ${SERVER_NAME}`;
  if (servers.length > 0) {
    throw new UnusableDatabase("A Headrace server is connected to this database. Stop every server first.");
  }
  await tx`SET LOCAL citus.multi_shard_modify_mode = 'sequential'`;
  await tx.unsafe(CITUS_OBJECTS);
  await tx`SELECT create_distributed_table(${PROBE}, 'component', shard_count => ${shards}::int4)`;
  for (const [table, key] of Object.entries({ head_packs: "pack", chunks: "component" })) {
    await tx`SELECT create_distributed_table(${table}, ${key}, colocate_with => ${PROBE})`;
    await tx`SELECT truncate_local_data_after_distributing_table(${table})`;
  }
}

/** Moves the heads and chunks to the workers of a Citus cluster, all or none. A second call changes nothing. */
export async function distribute(url: string, shards?: number): Promise<Distribution> {
  const { client } = await openConnection(url, `${APPLICATION_NAME} distribute`);
  try {
    const workers = await checkCluster(client);
    await migrate(client, shippedMigrations());
    return await client.begin("isolation level read committed", async (tx) => {
      await tx`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK[0]}::int4, ${MIGRATION_LOCK[1]}::int4)`;
      const [old] = await tx`SELECT count(DISTINCT shardid) AS shards, count(DISTINCT groupid) AS workers
        FROM pg_dist_shard JOIN pg_dist_placement USING (shardid) WHERE logicalrelid = to_regclass(${PROBE})`;
      if (old?.shards) return { shards: old.shards, workers: old.workers, isNew: false };
      const count = shards ?? workers * SHARDS_PER_WORKER;
      await shardTables(tx, count);
      return { shards: count, workers: Math.min(workers, count), isNew: true };
    });
  } finally {
    await client.end();
  }
}
