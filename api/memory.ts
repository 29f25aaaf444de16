// The room in the heap that requests share. A process whose heap is full aborts, so each request asks before it takes much.
import { getHeapStatistics } from "node:v8";
import { busy, cite, Refusal } from "./errors.ts";
import { MAX_REQUESTS_HEAP_PERCENT, MAX_STALLED_BYTES, RESERVED_HEAP_PERCENT, SMALL_REQUEST_BYTES } from "./limits.ts";

const HEAP_BYTES = getHeapStatistics().heap_size_limit;

/** In bytes. */
export const shareOfHeap = (percent: number): number => Math.floor((HEAP_BYTES * percent) / 100);

export const MORE_HEAP = "start the server with a larger --max-old-space-size";

const ROOM_BYTES = shareOfHeap(MAX_REQUESTS_HEAP_PERCENT);
const RESERVED_BYTES = shareOfHeap(RESERVED_HEAP_PERCENT);
const THE_ROOM = `the ${Math.floor(ROOM_BYTES / 2 ** 20)} MiB of ${cite({ MAX_REQUESTS_HEAP_PERCENT })}`;

/** What writing one series takes beside its samples: its head, its edit, and its part in the statements. */
export const SERIES_BYTES = 4_000;

/** Over the whole process, since that is whose heap it is. */
let heldBytes = 0;

/** A client that has stopped reading what it is sent. */
export interface Stalled {
  heldBytes(): number;
  /** Closes its connection, and gives back its room at once. */
  drop(): void;
}

/** Those that stopped first come first. */
const stalled = new Set<Stalled>();

function dropStalledWhile(isNeeded: () => boolean): void {
  for (const client of stalled) {
    if (!isNeeded()) return;
    stalled.delete(client);
    client.drop();
  }
}

export function noteStalled(client: Stalled): void {
  stalled.add(client);
  const stalledBytes = () => [...stalled].reduce((sum, each) => sum + each.heldBytes(), 0);
  dropStalledWhile(() => stalled.size > 1 && stalledBytes() > MAX_STALLED_BYTES);
}

export const noteReading = (client: Stalled): void => void stalled.delete(client);

/** The room that one request has. Whoever makes it must release it. */
export class Hold {
  bytes = 0;
  /** Set once it was refused more. All that it then asks for is refused too. */
  refusal: Refusal | null = null;
  #keptBytes = 0;
  #isReleased = false;

  /** Call it before taking the memory. Less than 0 gives some back. */
  grow(bytes: number): void {
    this.tryToGrow(bytes);
    if (this.refusal) throw this.refusal;
  }

  tryToGrow(bytes: number): void {
    this.refusal ??= this.#refusalOf(bytes);
    if (!this.refusal || bytes < 0) this.#resize(this.bytes + bytes);
  }

  /** What it has now is the request itself, which outlasts each of its answers. */
  keep(): void {
    this.#keptBytes = this.bytes;
  }

  /** Gives back what an answer took. */
  reset(): void {
    this.refusal = null;
    this.#resize(this.#keptBytes);
  }

  release(): void {
    this.#resize(0);
    this.#isReleased = true;
  }

  #resize(bytes: number): void {
    if (this.#isReleased) return;
    heldBytes += bytes - this.bytes;
    this.bytes = bytes;
  }

  #refusalOf(more: number): Refusal | null {
    if (this.#isReleased) return busy("The request has ended.");
    if (more <= 0) return null;
    const wanted = this.bytes + more;
    if (wanted > ROOM_BYTES) {
      const fix = `Send it in parts, ask for a smaller \`first\`, or ${MORE_HEAP}.`;
      return new Refusal("LIMIT_EXCEEDED", `The request needs more memory than ${THE_ROOM}. ${fix}`);
    }
    const limit = ROOM_BYTES + (wanted <= SMALL_REQUEST_BYTES ? RESERVED_BYTES : 0);
    if (heldBytes + more > limit) dropStalledWhile(() => heldBytes + more > limit);
    return heldBytes + more > limit ? busy(`The requests under way have taken ${THE_ROOM}.`) : null;
  }
}
