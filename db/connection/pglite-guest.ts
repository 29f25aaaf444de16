// How another thread uses the embedded database. It talks to PGlite's thread directly, but there is only one session, so
// for each transaction it borrows the owner's connection, waiting in the same line as the owner's own transactions.
import { MessageChannel, type MessagePort } from "node:worker_threads";
import type postgres from "postgres";
import type { Transactions } from "./database.ts";
import { throwAsOutage } from "./outage.ts";
import { clientOf, type PgliteServer, serverBehind } from "./pglite-client.ts";
import type { PgliteThread } from "./pglite-thread.ts";
import { runTransaction } from "./session.ts";
import { type Channel, openChannel } from "./threads.ts";

interface Lender {
  borrow(): Promise<void>;
  giveBack(): void;
  /** Gives a port to PGlite's thread, and the cell that counts the owner's transactions. */
  port(): MessagePort;
  ownerTransactions(): Int32Array;
}

let lastGuest = 0;

/** Gives the port for `joinEmbedded`. */
export function invite(thread: Channel<PgliteThread>, client: postgres.Sql, transactions: Int32Array): MessagePort {
  const guest = ++lastGuest;
  const [toGuest, toPglite] = [new MessageChannel(), new MessageChannel()];
  thread.tell("admit", guest, toPglite.port1);
  let lent: Promise<postgres.ReservedSql> | null = null;

  async function takeBack(cleanUp?: (connection: postgres.ReservedSql) => Promise<unknown>): Promise<void> {
    const returning = lent;
    lent = null;
    const connection = await returning?.catch(() => null);
    if (connection) await cleanUp?.(connection);
    connection?.release();
  }

  openChannel(toGuest.port1, {
    async borrow() {
      lent = client.reserve();
      await lent.catch(throwAsOutage);
    },
    giveBack: () => void takeBack(),
    port: () => toPglite.port2,
    ownerTransactions: () => transactions,
  } satisfies Lender);
  toGuest.port1.once("close", () => {
    thread.tell("dismiss", guest);
    // It may have died in the middle of a statement. Postgres then skips all that comes before a prepared statement's end.
    takeBack(async (connection) => {
      for (const simple of [false, true]) await connection.unsafe("ROLLBACK", [], { simple } as object).catch(() => {});
    });
  });
  return toGuest.port2;
}

export async function joinEmbedded(port: MessagePort): Promise<Transactions> {
  const owner = openChannel<Lender>(port, {});
  const [toPglite, ownerTransactions] = await Promise.all([owner.ask("port"), owner.ask("ownerTransactions")]);
  const { client, copyIn } = clientOf(serverBehind(openChannel<PgliteServer>(toPglite, {})));
  let lastEnd: Promise<unknown> = Promise.resolve();

  function borrowing<T>(work: () => Promise<T>): Promise<T> {
    const done = lastEnd.then(() =>
      owner
        .ask("borrow")
        .then(work)
        .finally(() => owner.tell("giveBack")),
    );
    lastEnd = done.catch(() => {});
    return done;
  }

  return {
    transaction: (opening, work) => borrowing(() => runTransaction(client, copyIn, opening, work).catch(throwAsOutage)),
    isContended: () => Atomics.load(ownerTransactions, 0) > 0,
    async close() {
      await borrowing(() => client.end()).catch(() => {});
      toPglite.close();
      port.close();
    },
  };
}
