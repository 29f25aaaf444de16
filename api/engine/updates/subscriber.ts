import { Refusal } from "../../errors.ts";
import { MAX_TIME, MAX_WAITING_UPDATES } from "../../limits.ts";
import { Hold } from "../../memory.ts";
import { gridIfKnown } from "../../time/grid.ts";
import { isEmpty, type Range } from "../../time/ranges.ts";
import type { Stream, StreamEvent, StreamRef, Subscription } from "../model/nouns.ts";
import type { Update } from "../model/update.ts";
import { Inbox } from "./inbox.ts";
import type { UpdateLog } from "./log.ts";

const STREAMS_PER_LOOK_UP = 64;

/** The heap that one update takes in an inbox. */
const WAITING_BYTES = 300;

export const refetch = (reason: string): Refusal =>
  new Refusal("REFETCH", `${reason}; subscribe again without \`after\`, and refetch what you show`);

export interface Subscriber {
  events: Subscription;
  hear(update: Update, position: number): void;
  /** Drops what is waiting. An error is the last thing that the client hears. */
  end(error?: Error): void;
}

/** A sample of an interval stream stands for its whole interval. */
function rangeIn({ column, component }: Stream, { from, to }: Range): Range | null {
  if (isEmpty({ from, to })) return null;
  return { from, to: Math.min(MAX_TIME, gridIfKnown(column.cycle, component.zone).endOf(to - 1)) };
}

/** Events are made only as the client asks for them, so a slow one costs no more than its inbox. */
export function createSubscriber(
  log: UpdateLog,
  findStream: (ref: StreamRef) => Promise<Stream | null>,
  onEnd: () => void,
): Subscriber {
  let inbox = new Inbox();
  let ending: { error?: Error } | undefined;
  let wake = () => {};
  const hold = new Hold();
  const makeRoom = () => hold.grow(inbox.size * WAITING_BYTES - hold.bytes);

  function end(error?: Error): void {
    if (ending) return;
    ending = { error };
    inbox = new Inbox();
    hold.release();
    onEnd();
    wake();
  }

  async function takeEvents(): Promise<StreamEvent[]> {
    const taken = inbox.take(STREAMS_PER_LOOK_UP);
    makeRoom();
    const firstLeft = inbox.oldestPosition ?? log.newest + 1;
    const streams = await Promise.all(taken.map(({ update }) => findStream(update as StreamRef)));
    return taken.flatMap(({ update }, i) => {
      const stream = streams[i];
      // A cursor stops just short of the oldest update that is still to be sent.
      const cursor = log.cursorAt((taken[i + 1]?.position ?? firstLeft) - 1);
      // A stream that is gone has its deletion on the way.
      return stream ? [{ stream, range: rangeIn(stream, update), cursor }] : [];
    });
  }

  async function* deliver(): AsyncGenerator<StreamEvent | Error, undefined> {
    try {
      while (!ending) {
        if (inbox.size === 0) await new Promise<void>((resolve) => (wake = resolve));
        for (const event of ending ? [] : await takeEvents()) if (!ending) yield event;
      }
    } catch (error) {
      end(error as Error);
    }
    if (ending?.error) yield ending.error;
  }

  const delivery = deliver();
  const events: Subscription = {
    [Symbol.asyncIterator]: () => events,
    next: () => delivery.next(),
    // A generator's own `return` would wait for the next update.
    return() {
      end();
      return delivery.return(undefined);
    },
  };

  function hear(update: Update, position: number): void {
    if (ending) return;
    if (update.deleted) {
      const path = [update.template, update.component, update.stream].filter((name) => name !== null).join("/");
      end(refetch(`${path} was deleted`));
      return;
    }
    inbox.add(update, position);
    if (inbox.size > MAX_WAITING_UPDATES) {
      end(refetch(`more streams changed than MAX_WAITING_UPDATES (${MAX_WAITING_UPDATES}) before you had read them`));
    }
    try {
      makeRoom();
    } catch {
      end(refetch("the server has no room for the updates that you have not read"));
    }
    wake();
  }

  return { events, hear, end };
}
