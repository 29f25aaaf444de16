// Hands committed updates, this server's and the others', to the subscribers that they match.

import DataLoader from "dataloader";
import type { Logger } from "pino";
import type { Database } from "../../../db/connection/database.ts";
import { cite, Refusal } from "../../errors.ts";
import { MAX_SUBSCRIPTIONS } from "../../limits.ts";
import type { Stream, StreamRef, Subscriptions } from "../model/nouns.ts";
import type { UpdateFilter, Updates } from "../model/update.ts";
import { Audience } from "./audience.ts";
import { UpdateLog } from "./log.ts";
import { createRelay } from "./relay.ts";
import { createSubscriber, refetch, type Subscriber } from "./subscriber.ts";

export interface Hub {
  subscriptions: Subscriptions;
  /** For what this server has just committed. Null if it cannot tell whether it has. */
  publish(updates: Updates | null): void;
  close(): Promise<void>;
}

type FindStreams = (refs: readonly StreamRef[]) => Promise<(Stream | null)[]>;

export function createHub(database: Database, logger: Logger, findStreams: FindStreams): Hub {
  const streams = new DataLoader(findStreams, { cache: false });
  const subscribers = new Set<Subscriber>();
  const audience = new Audience<Subscriber>();
  let log = new UpdateLog();

  function hear(updates: Updates | null): void {
    if (!updates) {
      log = new UpdateLog();
      for (const subscriber of subscribers)
        subscriber.end(refetch("a server or a connection to the database was lost, and updates may have gone with it"));
      return;
    }
    for (const entry of updates) {
      const first = log.append(entry);
      if (subscribers.size > 0)
        audience.forEachMatch(entry, (subscriber, update, i) => subscriber.hear(update, first + i));
    }
  }

  const relay = createRelay(database, logger, hear);

  function replay(subscriber: Subscriber, filter: UpdateFilter, cursor: string): void {
    const heard = log.positionOf(cursor);
    if (heard === null) {
      subscriber.end(refetch("this server does not know all that came after that cursor"));
      return;
    }
    const alone = new Audience<Subscriber>();
    alone.add(filter, subscriber);
    for (const [first, entry] of log.after(heard)) {
      alone.forEachMatch(entry, (_, update, i) => {
        if (first + i > heard) subscriber.hear(update, first + i);
      });
    }
  }

  const subscriptions: Subscriptions = {
    async subscribe(filter, after) {
      if (subscribers.size === MAX_SUBSCRIPTIONS) {
        const limit = cite({ MAX_SUBSCRIPTIONS });
        throw new Refusal("LIMIT_EXCEEDED", `this server has ${limit} open; use fewer, with wider filters`);
      }
      const onEnd = () => {
        subscribers.delete(subscriber);
        leave();
      };
      const subscriber = createSubscriber(log, (ref) => streams.load(ref), onEnd);
      const leave = audience.add(filter, subscriber);
      subscribers.add(subscriber);
      if (after !== null) replay(subscriber, filter, after);
      await relay.listen().catch(subscriber.end);
      return subscriber.events;
    },
    async updatesCursor() {
      await relay.listen();
      return log.cursorAt(log.newest);
    },
    endSubscriptions() {
      for (const subscriber of subscribers) subscriber.end();
    },
  };

  return {
    subscriptions,
    publish(updates) {
      if (updates?.length === 0) return;
      hear(updates);
      relay.send(updates);
    },
    close() {
      subscriptions.endSubscriptions();
      return relay.close();
    },
  };
}
