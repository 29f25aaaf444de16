// Carries updates between the servers that share a database.

import { randomUUID } from "node:crypto";
import type { Logger } from "pino";
import type { Database } from "../../../db/connection/database.ts";
import { outageOf } from "../../../db/connection/outage.ts";
import { logFailure } from "../../failures.ts";
import { MAX_LOGGED_UPDATES } from "../../limits.ts";
import { forEachUpdate, sizeOfUpdate, type Update, type Updates } from "../model/update.ts";
import { decodeMessage, encodeMessage } from "./messages.ts";

export const UPDATES_CHANNEL = "headrace_updates";

/** NOTIFY takes a lock that serialises commits, so it is sent after them, for many at once. */
const GATHER_MS = 20;
const RETRY_MS = 1000;

export interface Relay {
  /** Null says that some were lost. */
  send(updates: Updates | null): void;
  /** Once it resolves, whatever another server commits is heard, or reported as lost. */
  listen(): Promise<void>;
  close(): Promise<void>;
}

function oneByOne(updates: Updates): Update[] {
  const all: Update[] = [];
  for (const entry of updates) forEachUpdate(entry, (update) => all.push(update));
  return all;
}

/** `hear` is given null when updates may have been lost. */
export function createRelay(database: Database, log: Logger, hear: (updates: Update[] | null) => void): Relay {
  const { peers } = database;
  const self = randomUUID();
  let unsent: Updates | null = [];
  let unsentStreams = 0;
  let timer: NodeJS.Timeout | undefined;
  let sending = Promise.resolve();
  let listening: Promise<void> | undefined;
  let isClosed = false;

  async function flush(): Promise<void> {
    const updates = unsent;
    [unsent, unsentStreams] = [[], 0];
    let delayMs = GATHER_MS;
    try {
      if (updates?.length !== 0 && (await peers?.areListening())) {
        await peers?.notify(UPDATES_CHANNEL, encodeMessage({ sender: self, updates: updates && oneByOne(updates) }));
      }
    } catch (error) {
      logFailure(log, outageOf(error) ?? error, "updates did not reach the other servers, which will be told so");
      unsent = null;
      delayMs = RETRY_MS;
    }
    timer = undefined;
    if (unsent?.length !== 0) flushIn(delayMs);
  }

  function flushIn(delayMs: number): void {
    if (!isClosed) timer ??= setTimeout(() => (sending = flush()), delayMs);
  }

  function onNotify(payload: string): void {
    try {
      const { sender, updates } = decodeMessage(payload);
      if (sender !== self) hear(updates);
    } catch (error) {
      log.error({ err: error }, "a notification could not be read");
      hear(null);
    }
  }

  async function startListening(): Promise<void> {
    let starts = 0;
    try {
      if (peers) await database.listen(UPDATES_CHANNEL, onNotify, () => starts++ > 0 && hear(null));
    } catch (error) {
      listening = undefined;
      throw error;
    }
  }

  return {
    send(updates) {
      if (!peers) return;
      for (const entry of updates ?? []) {
        unsent?.push(entry);
        unsentStreams += sizeOfUpdate(entry);
      }
      if (!updates || unsentStreams > MAX_LOGGED_UPDATES) unsent = null;
      flushIn(GATHER_MS);
    },
    listen: () => (listening ??= startListening()),
    async close() {
      isClosed = true;
      clearTimeout(timer);
      await sending;
      await flush();
    },
  };
}
