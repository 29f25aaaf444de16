// The package's root: all of Headrace but the HTTP listener.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Logger } from "pino";
import { openStorage } from "../../db/connection/open.ts";
import { openEngine } from "../engine/engine.ts";
import { Refusal } from "../errors.ts";
import { openGate } from "../keys/gate.ts";
import { DEFAULT_WORKERS } from "../settings.ts";
import { drainable } from "./drain.ts";
import { createHandler } from "./handler.ts";
import { createLog } from "./log.ts";
import { withOperations } from "./operations/routes.ts";
import { checkedReach, isExposed, type Reach } from "./reach.ts";
import { createSockets } from "./sockets.ts";

export interface HeadraceOptions extends Reach {
  /** A Postgres URL, or the folder of the embedded database. */
  storage: { url: string } | { folder: string };
  /** Without it there is no MQTT. 0 takes any free port. */
  mqttPort?: number;
  /** Intervals that one step holds in memory. */
  maxIntervals?: number;
  /** Changes that may wait for the deriver before writes are refused. */
  maxBacklog?: number;
  /** Threads that derive: by default one for each core, up to four. With 0, all runs on the calling thread. */
  workers?: number;
  /** The path of the interpreter for Python scripts. Without one they are refused. */
  python?: string | null;
  /** By default, warnings and worse go to standard error. */
  log?: Logger;
  /** Milliseconds since 1970. By default, `Date.now`. */
  clock?: () => number;
}

export interface Headrace {
  /** Answers every request that it is given: the API, the feed, the studio and the paths for operations. */
  handler(request: IncomingMessage, response: ServerResponse): void;
  /** For the server's `upgrade` event: GraphQL over WebSocket. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  mqttUrl: string | null;
  /** Ends subscriptions, lets requests under way finish, stops deriving and closes the database. */
  close(): Promise<void>;
}

/** Opens the database and starts deriving. */
export async function createHeadrace(options: HeadraceOptions): Promise<Headrace> {
  const { storage, mqttPort, maxIntervals, maxBacklog, python, workers = DEFAULT_WORKERS, clock = Date.now } = options;
  if (!Number.isInteger(workers) || workers < 0)
    throw new Refusal("BAD_VALUE", `\`workers\` is ${workers}. Give a whole number, or 0.`);
  const log = options.log ?? createLog();
  const reach = checkedReach(options);
  const opened: { close(): Promise<void> }[] = [];
  const keep = <Part extends (typeof opened)[number]>(part: Part): Part => {
    opened.push(part);
    return part;
  };
  let closed: Promise<void> | undefined;
  function close(): Promise<void> {
    closed ??= opened.reduceRight((before, part) => before.then(() => part.close()), Promise.resolve());
    return closed;
  }
  try {
    const database = keep(await openStorage(storage, undefined, workers > 0));
    const engine = keep(await openEngine(database, { clock, log, maxIntervals, maxBacklog, workers, python }));
    const access = { gate: keep(await openGate(database, { isExposed: isExposed(reach), clock, log })), reach };
    const routes = withOperations(createHandler(engine, access, log), engine, access, log);
    const { handler, upgrade } = keep(drainable(routes, createSockets(engine, access, log)));
    if (mqttPort === undefined) return { handler, upgrade, mqttUrl: null, close };
    const broker = keep(await (await import("./devices/mqtt.ts")).listenForMqtt(engine, access, log, mqttPort));
    return { handler, upgrade, mqttUrl: broker.url, close };
  } catch (error) {
    await close();
    throw error;
  }
}
