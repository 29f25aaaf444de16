// The thread of the embedded database. Its owner's transactions and its guests' take turns: see `pglite-guest.ts`.
import { type MessagePort, parentPort } from "node:worker_threads";
import type { PgliteServer } from "./pglite-client.ts";
import { type Supervisor, supervise } from "./supervisor.ts";
import { openChannel } from "./threads.ts";

export interface PgliteThread extends PgliteServer {
  start(path: string): Promise<void>;
  /** Serves another thread on the port. */
  admit(guest: number, port: MessagePort): void;
  /** Nothing more that the guest has sent is run. */
  dismiss(guest: number): void;
  close(): Promise<void>;
}

const owner = parentPort as MessagePort;
const guests = new Map<number, MessagePort>();
let supervisor: Supervisor;

const server: PgliteServer = {
  connect: () => supervisor.connect(),
  exchange: (session, messages) => supervisor.exchange(session, messages),
  prepareCopy: (rows) => supervisor.prepareCopy(rows),
};

openChannel(owner, {
  ...server,
  async start(path) {
    supervisor = await supervise(path);
  },
  admit(guest, port) {
    guests.set(guest, port);
    openChannel(port, server);
  },
  dismiss(guest) {
    guests.get(guest)?.removeAllListeners("message").close();
    guests.delete(guest);
  },
  close: () => supervisor.close(),
} satisfies PgliteThread);
