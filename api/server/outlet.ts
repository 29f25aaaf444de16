// Sends a connection's messages in turn, each piece only when the last has left. So a client that does not read holds
// nothing but its answers, which count against the room in the heap.
import type { ExecutionResult } from "graphql";
import { STALL_MS } from "../limits.ts";
import { type Hold, noteReading, noteStalled, type Stalled } from "../memory.ts";
import type { Piece } from "./json-pieces.ts";

export interface Connection {
  /** Calls back once the piece has left, or cannot. */
  write(piece: Piece, done: (error?: Error | null) => void): void;
  destroy(): void;
}

interface Message {
  pieces: Iterator<Piece>;
  hold: Hold | undefined;
  sent(): void;
}

export class Outlet implements Stalled {
  readonly #waiting = new Set<Message>();
  #stall: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(private readonly connection: Connection) {}

  get isIdle(): boolean {
    return this.#waiting.size === 0;
  }

  /** Resolves once the message has left, or the connection has closed. */
  send(pieces: Iterable<Piece>, hold?: Hold): Promise<void> {
    return new Promise((sent) => {
      if (this.#isClosed) return sent();
      const wasIdle = this.isIdle;
      this.#waiting.add({ pieces: pieces[Symbol.iterator](), hold, sent });
      if (wasIdle) this.#writeNext();
    });
  }

  /** Its owner calls this when the connection closes. */
  close(): void {
    this.#isClosed = true;
    this.#rest();
    for (const { hold, sent } of this.#waiting) {
      hold?.release();
      sent();
    }
    this.#waiting.clear();
  }

  heldBytes(): number {
    return [...this.#waiting].reduce((sum, { hold }) => sum + (hold?.bytes ?? 0), 0);
  }

  drop(): void {
    this.close();
    this.connection.destroy();
  }

  #rest(): void {
    clearTimeout(this.#stall);
    noteReading(this);
  }

  #writeNext(): void {
    this.#rest();
    const [message] = this.#waiting;
    if (!message) return;
    const piece: Piece = message.pieces.next().value;
    this.#stall = setTimeout(noteStalled, STALL_MS, this);
    this.connection.write(piece, (error) => {
      if (error) return this.drop();
      if (piece.isLast) {
        this.#waiting.delete(message);
        message.sent();
      }
      this.#writeNext();
    });
  }
}

/** A message of one piece. */
export const whole = (text: string): Piece[] => [{ text, isLast: true }];

export type Results = AsyncIterable<ExecutionResult> | ExecutionResult[];

/** Asks for each result only when the last has been sent, and holds none while it waits for the next. */
export async function sendEach(results: Results, hold: Hold, send: (result: ExecutionResult) => unknown) {
  for await (const result of results) {
    await send(result);
    // The loop's variable, and others inside GraphQL, refer to the result until the next one comes.
    result.data = result.errors = undefined;
    hold.reset();
  }
}
