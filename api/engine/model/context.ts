import type { Logger } from "pino";
import type { Transaction } from "../../../db/connection/database.ts";
import type { ZoneRecord } from "../../../db/queries/zones.ts";
import type { Catalog } from "../../language/definitions.ts";
import type { ChunkCache } from "./chunk-cache.ts";
import type { Updates } from "./update.ts";

export interface EngineOptions {
  /** The time now, in epoch milliseconds. */
  clock: () => number;
  log: Logger;
  maxIntervals?: number;
  maxBacklog?: number;
  /** Threads that derive. With none, the calling thread does. */
  workers?: number;
  /** The interpreter for Python scripts. Without one they are refused. */
  python?: string | null;
}

export interface Sizes {
  /** Samples or rows of one column that a step holds. */
  step: number;
  chunk: number;
  /** The samples that a tail holds at most, on average over the streams. */
  tail: number;
}

/** By the zone's key. */
export type ZoneRecords = ReadonlyMap<string, ZoneRecord>;

/** One transaction, with the definitions that it sees. */
export interface Context {
  tx: Transaction;
  catalog: Catalog;
  /** The zone rules that the data is stored under. */
  zones: ZoneRecords;
  sizes: Sizes;
  cache: ChunkCache;
  now: number;
  log: Logger;
  /** What it changes. Subscribers hear of it only if it commits. */
  updates: Updates;
}

/** Runs `work` in a transaction that begins with one of the openings. */
export type Transact = <T>(opening: string, work: (context: Context) => Promise<T>) => Promise<T>;
