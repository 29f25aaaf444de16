// graphql-ws would make each result one string, and queue any number of them for a client that does not read. So results
// go past it, through an outlet.
import type { ExecutionResult } from "graphql";
import { isAsyncIterable } from "graphql-yoga";
import { WebSocket } from "ws";
import { MAX_SOCKET_MESSAGE_BYTES } from "../limits.ts";
import type { Hold } from "../memory.ts";
import { jsonPieces } from "./json-pieces.ts";
import { Outlet, sendEach, whole } from "./outlet.ts";

/** What a waiting message takes beside its text. */
const MESSAGE_BYTES = 1024;

/** The pieces of a message travel as fragments, between which no other message may come. So all go through the outlet. */
export class OutletSocket extends WebSocket {
  readonly #outlet = new Outlet({
    write: ({ text, isLast }, done) => super.send(text, { fin: isLast }, done),
    // A socket that is closing has its reason still to send.
    destroy: () => this.readyState === this.OPEN && this.terminate(),
  });
  /** Of the waiting messages that have no room of their own: the protocol's, and refusals. */
  #looseBytes = 0;

  /** Call it once the socket has closed. */
  abandonMessages(): void {
    this.#outlet.close();
  }

  override send(text: string, sent?: unknown): void {
    this.#whileLoose(text.length, this.#outlet.send(whole(text))).then(sent as () => void);
  }

  sendJson(message: object, hold: Hold): Promise<void> {
    const sending = this.#outlet.send(jsonPieces(message), hold);
    return hold.bytes > 0 ? sending : this.#whileLoose(0, sending);
  }

  /** A client that asks on without reading is itself no longer read. */
  async #whileLoose(length: number, sending: Promise<void>): Promise<void> {
    this.#looseBytes += length + MESSAGE_BYTES;
    if (this.#looseBytes > MAX_SOCKET_MESSAGE_BYTES) this.pause();
    await sending;
    this.#looseBytes -= length + MESSAGE_BYTES;
    if (this.#looseBytes <= MAX_SOCKET_MESSAGE_BYTES && this.isPaused) this.resume();
  }
}

const DONE = { done: true, value: undefined } as const;

/** What graphql-ws is given in place of an operation's results: it yields nothing, and ends once they are all sent. */
export function relayed(
  results: ExecutionResult | AsyncIterable<ExecutionResult>,
  hold: Hold,
  send: (result: ExecutionResult) => Promise<void>,
): AsyncIterableIterator<never> {
  let hasBegun = false;
  let isWanted = true;
  const relay: AsyncIterableIterator<never> = {
    [Symbol.asyncIterator]: () => relay,
    async next() {
      hasBegun = true;
      const all = isAsyncIterable(results) ? results : [results];
      await sendEach(all, hold, (result) => isWanted && send(result)).finally(() => hold.release());
      return DONE;
    },
    async return() {
      isWanted = false;
      if (!hasBegun) hold.release();
      if (isAsyncIterable(results)) await results[Symbol.asyncIterator]().return?.();
      return DONE;
    },
  };
  return relay;
}
