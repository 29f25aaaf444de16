// Through postgres.js, PGlite gets prepared statements, pipelining and binary `bytea` results, which its own client lacks.
import { Duplex } from "node:stream";
import postgres from "postgres";
import { CLIENT_OPTIONS, type CopyIn } from "./session.ts";
import { asBuffer, type Channel } from "./threads.ts";

/** PGlite's one session, on this thread or another. */
export interface PgliteServer {
  /** Gives the number of the session. After a panic it first recovers from the log, once there is room. */
  connect(): Promise<number>;
  /** Takes whole messages of Postgres's protocol, and gives the replies. Calls are dealt with in order. */
  exchange(session: number, messages: Uint8Array): Promise<Uint8Array>;
  /** Fills `COPY_FILE`. */
  prepareCopy(rows: Uint8Array): void;
}

/** PGlite cannot wait for a client's data in the middle of a statement, so the rows go through its files in memory. */
export const COPY_FILE = "/tmp/copy";

export const serverBehind = ({ ask, tell }: Channel<PgliteServer>): PgliteServer => ({
  connect: () => ask("connect"),
  exchange: (session, messages) => ask("exchange", session, messages),
  prepareCopy: (rows) => tell("prepareCopy", rows),
});

/** One connection for good, whatever the PG* variables of the environment say. */
const SOLE_CONNECTION = {
  host: "embedded",
  port: 5432,
  user: "postgres",
  database: "postgres",
  ssl: false,
  require_auth: "none",
  channel_binding: "disable",
  target_session_attrs: "any",
  max: 1,
  max_lifetime: null,
  idle_timeout: 0,
  backoff: () => 0.5,
} as const;

/** It relies on each write holding whole messages. */
async function socketTo(server: PgliteServer): Promise<Duplex> {
  const session = await server.connect();
  let answered = Promise.resolve();
  const socket: Duplex = new Duplex({
    read() {},
    write(messages: Buffer, _encoding, done) {
      answered = server.exchange(session, messages).then(
        (reply) => void (reply.length > 0 && socket.push(asBuffer(reply))),
        (error) => void socket.destroy(error),
      );
      done();
    },
    final(done) {
      answered.then(() => {
        socket.push(null);
        done();
      });
    },
  });
  return socket;
}

export function clientOf(server: PgliteServer, onnotify?: (channel: string, payload: string) => void) {
  const client = postgres({ ...CLIENT_OPTIONS, ...SOLE_CONNECTION, socket: () => socketTo(server), onnotify });
  const copyIn: CopyIn = (connection, tableAndColumns, rows) => {
    server.prepareCopy(rows);
    return connection.unsafe(`COPY ${tableAndColumns} FROM '${COPY_FILE}' (FORMAT binary)`);
  };
  return { client, copyIn };
}
