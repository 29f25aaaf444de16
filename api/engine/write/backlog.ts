// Refuses writes while the deriver is too far behind. A write looks only at the last count, which is taken on the side.
import type { Logger } from "pino";
import { READING } from "../../../db/connection/openings.ts";
import { countQueue } from "../../../db/queries/queue.ts";
import { busy, cite } from "../../errors.ts";
import { MAX_BACKLOG } from "../../limits.ts";
import type { Transact } from "../model/context.ts";

const SERIES_BETWEEN_COUNTS = 1_000;
const SHORTEST_PAUSE_MS = 1_000;
/** Counting a long queue is slow, so it gets only a small share of the time. */
const PAUSE_PER_COUNTING = 20;

export interface BacklogGate {
  /** Starts a write of so many series, or refuses it. */
  admit<T>(series: number, write: () => Promise<T>): Promise<T>;
  idle(): Promise<void>;
}

export function createBacklogGate(transact: Transact, log: Logger, limit = MAX_BACKLOG): BacklogGate {
  let isOver = false;
  let seriesSince = 0;
  let dueAt = 0;
  let counting = Promise.resolve();

  async function count(): Promise<void> {
    const began = performance.now();
    [seriesSince, dueAt] = [0, Infinity];
    try {
      isOver = (await transact(READING, ({ tx }) => countQueue(tx, limit + 1))) > limit;
    } catch (error) {
      log.warn({ err: error }, "the backlog could not be counted");
    }
    const ended = performance.now();
    dueAt = ended + Math.max(SHORTEST_PAUSE_MS, PAUSE_PER_COUNTING * (ended - began));
  }

  return {
    async admit(series, write) {
      seriesSince += series;
      if ((isOver || seriesSince >= SERIES_BETWEEN_COUNTS) && performance.now() >= dueAt) counting = count();
      // Nobody is refused on an old count.
      if (isOver) await counting;
      if (isOver) throw busy(`More changes wait to be derived than ${cite({ MAX_BACKLOG: limit })}.`);
      return write();
    },
    idle: () => counting,
  };
}
