import { MessagePort } from "node:worker_threads";
import type { Invitation, Transactions } from "./database.ts";
import { joinEmbedded } from "./pglite-guest.ts";
import { joinPostgres } from "./postgres.ts";

/** Uses a database that another thread has opened. */
export const joinDatabase = async (invitation: Invitation): Promise<Transactions> =>
  invitation instanceof MessagePort ? joinEmbedded(invitation) : joinPostgres(invitation);
