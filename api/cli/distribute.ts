import { distribute } from "../../db/citus/distribute.ts";
import { Failure } from "../client/client.ts";
import { readSettings } from "../settings.ts";

export async function distributeDatabase(options: { shards?: number }): Promise<void> {
  const { databaseUrl } = readSettings(process.env);
  if (!databaseUrl) throw new Failure("Set DATABASE_URL to the database on the Citus coordinator.");
  const { shards, workers, isNew } = await distribute(databaseUrl, options.shards).catch((error) => {
    // The system and Postgres give their errors a code, which our bugs do not have.
    if (typeof error.code !== "string") throw error;
    throw new Failure(`Cannot distribute the database at DATABASE_URL: ${error.message || error.code}`);
  });
  const layout = `shards: ${shards}, workers: ${workers}`;
  console.log(
    isNew ? `The database is now distributed (${layout}).` : `The database was distributed already (${layout}).`,
  );
}
