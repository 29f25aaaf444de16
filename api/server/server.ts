import { destination, type Logger, pino } from "pino";
import { openEmbedded } from "../../db/embedded.ts";
import { openPostgres } from "../../db/postgres.ts";
import { openEngine } from "../engine/engine.ts";
import { createHandler } from "./handler.ts";
import { listen, type RunningServer } from "./listen.ts";
import { createSockets } from "./sockets.ts";

export interface ServerOptions {
  /** A Postgres URL, or the folder of the embedded database. */
  storage: { url: string } | { folder: string };
  /** 0 takes any free port. */
  port: number;
  /** Without it there is no MQTT. */
  mqttPort?: number;
  /** Intervals that one step holds in memory. */
  maxIntervals?: number;
  /** The path of the interpreter for Python scripts. Without one they are refused. */
  python?: string | null;
  /** By default, warnings and worse go to standard error. */
  log?: Logger;
  clock?: () => number;
}

export interface StartedServer extends RunningServer {
  mqttUrl: string | null;
}

/** Opens the database, starts deriving, and serves the API on loopback. Closing it undoes all three. */
export async function startServer(options: ServerOptions): Promise<StartedServer> {
  const {
    storage,
    port,
    mqttPort,
    maxIntervals,
    python,
    clock = Date.now,
    log = pino({ level: "warn" }, destination(2)),
  } = options;
  const opened: { close(): Promise<void> }[] = [];
  async function close(): Promise<void> {
    for (const part of opened.splice(0).reverse()) await part.close();
  }
  try {
    const database = await ("url" in storage ? openPostgres(storage.url) : openEmbedded(storage.folder));
    opened.push(database);
    const engine = await openEngine(database, { clock, log, maxIntervals, python });
    opened.push(engine);
    const server = await listen(createHandler(engine, log), port, createSockets(engine, log));
    opened.push(server);
    if (mqttPort === undefined) return { url: server.url, mqttUrl: null, close };
    const broker = await (await import("./devices/mqtt.ts")).listenForMqtt(engine, log, mqttPort);
    opened.push(broker);
    return { url: server.url, mqttUrl: broker.url, close };
  } catch (error) {
    await close();
    throw error;
  }
}
