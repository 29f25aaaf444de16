import type { Logger } from "pino";
import { CHUNK_SAMPLES } from "../../core-wasm/codec.ts";
import { catalogUnless } from "../../db/catalog.ts";
import type { Database, Transaction } from "../../db/database.ts";
import { Outage } from "../../db/outage.ts";
import type { Catalog } from "../language/definitions.ts";
import { EMPTY_CATALOG, loadCatalog } from "../language/stored.ts";
import { MAX_DERIVATION_INTVLS } from "../limits.ts";
import { ChunkCache } from "./storage/cache.ts";
import { explainDamage } from "./storage/damage.ts";
import type { Update } from "./updates/update.ts";
import { followRecords, type ZoneRecords } from "./zones/records.ts";

export interface EngineOptions {
  /** The time now, in epoch milliseconds. */
  clock: () => number;
  log: Logger;
  maxIntervals?: number;
  maxBacklog?: number;
  /** The interpreter for Python scripts. Without one they are refused. */
  python?: string | null;
}

export interface Sizes {
  /** Samples or rows of one column that a step holds. */
  step: number;
  chunk: number;
  tail: number;
}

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
  updates: Update[];
}

/** Runs `work` in a transaction that begins with one of the openings. */
export type Transact = <T>(opening: string, work: (context: Context) => Promise<T>) => Promise<T>;

const TAIL_SAMPLES = 64;

export function transactOn(
  database: Database,
  { clock, log, maxIntervals }: EngineOptions,
  publish: (updates: readonly Update[] | null) => void,
): Transact {
  const step = maxIntervals ?? MAX_DERIVATION_INTVLS;
  const chunk = Math.min(CHUNK_SAMPLES, step);
  const sizes = { step, chunk, tail: Math.min(TAIL_SAMPLES, chunk >> 1) };
  const cache = new ChunkCache();
  let cached = { version: 0, catalog: EMPTY_CATALOG, zones: new Map() as ZoneRecords };

  return async (opening, work) => {
    const updates: Update[] = [];
    let mayCommit = false;
    const transaction = database.transaction(opening, async (tx) => {
      let seen = cached;
      const stored = await catalogUnless(tx, seen.version);
      if (stored) {
        // The rules come first, since definitions hold local times.
        const zones = await followRecords(tx);
        seen = cached = { version: stored.version, catalog: loadCatalog(stored.definitions), zones };
      }
      const context = { tx, catalog: seen.catalog, zones: seen.zones, sizes, cache, now: clock(), log, updates };
      try {
        const result = await work(context);
        mayCommit = true;
        return result;
      } catch (error) {
        throw await explainDamage(context, error);
      }
    });
    const result = await transaction.catch((error) => {
      // Only the answer to the commit may have been lost.
      if (mayCommit && updates.length > 0 && error instanceof Outage && error.kind === "lost") publish(null);
      throw error;
    });
    publish(updates);
    return result;
  };
}
