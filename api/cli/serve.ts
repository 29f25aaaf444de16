import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Storage } from "../../db/connection/open.ts";
import { Outage } from "../../db/connection/outage.ts";
import { Failure } from "../client/client.ts";
import { Refusal } from "../errors.ts";
import { createLog } from "../server/log.ts";
import { type ServerOptions, type StartedServer, startServer } from "../server/server.ts";
import { DEFAULT_DATA_FOLDER, readSettings } from "../settings.ts";

/** Resolves at the first SIGTERM or SIGINT. A second one ends the process at once, as usual. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off("SIGTERM", stop).off("SIGINT", stop);
      resolve();
    };
    process.on("SIGTERM", stop).on("SIGINT", stop);
  });
}

export function storageOf(data: string | undefined): Storage {
  const { databaseUrl } = readSettings(process.env);
  if (!databaseUrl) return { folder: resolve(data ?? DEFAULT_DATA_FOLDER) };
  if (!data) return { url: databaseUrl };
  throw new Refusal(
    "BAD_VALUE",
    "Both DATABASE_URL and --data name a database. Unset the one, or leave out the other.",
  );
}

export const explainFailure =
  (verb: string, storage: Storage) =>
  (error: NodeJS.ErrnoException): never => {
    // The system and Postgres give their errors a code, which our bugs do not have.
    if (error instanceof Refusal || (typeof error.code !== "string" && !(error instanceof Outage))) throw error;
    const place = "url" in storage ? "the database at DATABASE_URL" : storage.folder;
    throw new Failure(`Cannot ${verb} ${place}: ${error.message || error.code}`);
  };

export async function startWithSettings(options: ServerOptions): Promise<StartedServer> {
  const { maxIntervals, maxBacklog, workers, logLevel, python } = readSettings(process.env);
  // On a machine with memory to spare, V8 lets garbage grow to four times the live heap during a long backfill.
  setFlagsFromString("--heap-growing-percent=100");
  // Node 20 has no quick optimizer, and each thread would spend its first minutes compiling code that runs once a batch.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=3000000");
  const log = createLog(logLevel);
  return startServer({ ...options, maxIntervals, maxBacklog, workers, python, log }).catch(
    explainFailure("serve", options.storage),
  );
}

export async function serve({
  data,
  ...addresses
}: {
  host?: string;
  port: number;
  mqttPort?: number;
  data?: string;
}): Promise<void> {
  const stopped = stopRequested();
  const { allowedHosts, allowedOrigins } = readSettings(process.env);
  const storage = storageOf(data);
  const server = await startWithSettings({ storage, ...addresses, allowedHosts, allowedOrigins });
  console.log(`Headrace is serving ${server.url} with its data in ${"url" in storage ? "Postgres" : storage.folder}`);
  console.log(`The studio is at ${new URL("/", server.url)}`);
  if (server.mqttUrl) console.log(`Devices can publish to ${server.mqttUrl}`);
  await stopped;
  await server.close();
}
