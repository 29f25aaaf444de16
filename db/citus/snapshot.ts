// Citus has no snapshot across nodes, and the engine relies on one. This file gives every transaction one.
import { sql } from "drizzle-orm";
import type postgres from "postgres";
import type { Transaction } from "../connection/database.ts";
import { MIGRATION_LOCK } from "../connection/migrate.ts";
import { type CopyIn, NO_TIME_LIMITS, runTransaction, SESSION_SETTINGS } from "../connection/session.ts";
import { throwWithTrueCode } from "./errors.ts";

/** Always empty, with a shard beside each shard of the samples. Only a distributed database has it. */
export const PROBE = "headrace_citus.probe";

const IN_DOUBT = "HR001";

export const CITUS_OBJECTS = `
  create schema headrace_citus;
  create table ${PROBE} (component int8);
  create function headrace_citus.refuse_doubt() returns boolean stable language plpgsql as $$ begin
    if exists (select from pg_prepared_xacts where database = current_database() and starts_with(gid, 'citus_')) then
      raise 'A worker has not finished a commit.' using errcode = '${IN_DOUBT}';
    end if;
    return false;
  end $$`;

const CITUS_SETTINGS = {
  // One connection to each worker, since a second would have a snapshot of its own.
  "citus.max_adaptive_executor_pool_size": "1",
  "citus.multi_shard_modify_mode": "sequential",
  // Otherwise a deriver would hold whole shards against writes.
  "citus.enable_deadlock_prevention": "off",
  // Later settings reach the workers. Citus passes on the whole message, so each needs one to itself.
  "citus.propagate_set_commands": "local",
};

const setLocal = (settings: Record<string, string>) =>
  Object.entries(settings).map(([name, value]) => `set local ${name} = '${value}'`);

const SETTING_UP = [setLocal(CITUS_SETTINGS).join("; "), ...setLocal({ ...SESSION_SETTINGS, ...NO_TIME_LIMITS })];

/**
 * A two-phase commit holds a write lock on `pg_dist_transaction` from before its first PREPARE until after its last
 * COMMIT PREPARED, and so does Citus's recovery. While that is locked out, all nodes show the same commits, unless a
 * crash left one prepared. The query takes each node's snapshot, and the rollback frees the lock but keeps them.
 */
const SNAPSHOT_EVERYWHERE = [
  "savepoint barrier",
  "lock table pg_dist_transaction in share mode",
  `select from ${PROBE} where headrace_citus.refuse_doubt()`,
  "rollback to barrier",
  "release barrier",
].join("; ");

/**
 * Left alone, Citus commits a write to a single shard in one phase, ahead of the coordinator's own tables. After an
 * insert that goes through the coordinator, even of no rows, it takes two.
 */
const COMMIT_IN_TWO_PHASES = `insert into ${PROBE} select generate_series(1, 0)`;

/** Waits while the database is being migrated or distributed. */
export async function isDistributed(client: postgres.Sql): Promise<boolean> {
  const [, [row]] = await client.begin("isolation level read committed", (tx) => [
    tx`SELECT pg_advisory_xact_lock_shared(${MIGRATION_LOCK[0]}::int4, ${MIGRATION_LOCK[1]}::int4)`,
    tx`SELECT to_regclass(${PROBE}) IS NOT NULL AS found`,
  ]);
  return row?.found;
}

/** Runs a transaction on a distributed database as it would run on one Postgres. */
export function acrossNodes<T>(
  client: postgres.Sql,
  copyIn: CopyIn,
  opening: string,
  work: (tx: Transaction) => Promise<T>,
): Promise<T> {
  const steps = [opening, ...SETTING_UP, SNAPSHOT_EVERYWHERE];
  if (!opening.includes("read only")) steps.push(COMMIT_IN_TWO_PHASES);
  const attempt = () =>
    runTransaction(client, copyIn, steps, async (tx) => {
      // Waits for the opening, so that `work` runs only once.
      await tx.execute(sql`select`);
      tx.isDistributed = true;
      return work(tx);
    }).catch(throwWithTrueCode);
  return attempt().catch(async (error) => {
    if (error.code !== IN_DOUBT) throw error;
    await client`SELECT recover_prepared_transactions()`;
    return attempt();
  });
}
