import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { destination, pino } from "pino";
import { Refusal } from "../errors.ts";
import { type ServerOptions, type StartedServer, startServer } from "../server/server.ts";
import { DEFAULT_DATA_FOLDER, readSettings } from "../settings.ts";
import { Failure } from "./client.ts";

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

export async function startWithSettings(
  storage: ServerOptions["storage"],
  port: number,
  mqttPort?: number,
): Promise<StartedServer> {
  const { maxIntervals, maxBacklog, logLevel, python } = readSettings(process.env);
  // On a machine with memory to spare, V8 lets garbage grow to four times the live heap during a long backfill.
  setFlagsFromString("--heap-growing-percent=100");
  const log = pino({ level: logLevel }, destination(2));
  return startServer({ storage, port, mqttPort, maxIntervals, maxBacklog, python, log }).catch((error) => {
    // The system and Postgres give their errors a code, which our bugs do not have.
    if (error instanceof Refusal || typeof error.code !== "string") throw error;
    const place = "url" in storage ? "the database at DATABASE_URL" : storage.folder;
    throw new Failure(`Cannot serve ${place}: ${error.message || error.code}`);
  });
}

export async function serve(options: { port: number; mqttPort?: number; data?: string }): Promise<void> {
  const stopped = stopRequested();
  const { databaseUrl } = readSettings(process.env);
  if (databaseUrl && options.data) {
    throw new Refusal(
      "BAD_VALUE",
      "Both DATABASE_URL and --data name a database. Unset the one, or leave out the other.",
    );
  }
  const folder = resolve(options.data ?? DEFAULT_DATA_FOLDER);
  const server = await startWithSettings(
    databaseUrl ? { url: databaseUrl } : { folder },
    options.port,
    options.mqttPort,
  );
  console.log(`Headrace is serving ${server.url} with its data in ${databaseUrl ? "Postgres" : folder}`);
  console.log(`The studio is at ${new URL("/", server.url)}`);
  if (server.mqttUrl) console.log(`Devices can publish to ${server.mqttUrl}`);
  await stopped;
  await server.close();
}
