import { CHUNK_SAMPLES } from "../../../core-wasm/codec.ts";
import type { Transactions } from "../../../db/connection/database.ts";
import { Outage } from "../../../db/connection/outage.ts";
import { versionsSeen } from "../../../db/queries/catalog.ts";
import { graphViews } from "../../../db/queries/graph-log.ts";
import { EMPTY_CATALOG, loadCatalog } from "../../language/stored.ts";
import { MAX_DERIVATION_INTVLS } from "../../limits.ts";
import { ChunkCache } from "../model/chunk-cache.ts";
import type { EngineOptions, Transact, ZoneRecords } from "../model/context.ts";
import type { Updates } from "../model/update.ts";
import { explainDamage } from "./damage.ts";
import { followRecords } from "./zone-records.ts";

const TAIL_SAMPLES = 64;

export function transactOn(
  database: Transactions,
  { clock, log, maxIntervals }: Pick<EngineOptions, "log" | "maxIntervals"> & { clock(): number | Promise<number> },
  publish: (updates: Updates | null) => void,
): Transact {
  const step = maxIntervals ?? MAX_DERIVATION_INTVLS;
  const chunk = Math.min(CHUNK_SAMPLES, step);
  const sizes = { step, chunk, tail: Math.min(TAIL_SAMPLES, chunk >> 1) };
  const cache = new ChunkCache();
  let cached = { version: 0, catalog: EMPTY_CATALOG, zones: new Map() as ZoneRecords };

  return async (opening, work) => {
    const updates: Updates = [];
    const began = performance.now();
    let mayCommit = false;
    const transaction = database.transaction(opening, async (tx) => {
      let seen = cached;
      const { graph, stored } = await versionsSeen(tx, seen.version);
      if (graph !== null) graphViews.set(tx, { database, version: graph, began });
      if (stored) {
        // The rules come first, since definitions hold local times.
        const zones = await followRecords(tx);
        seen = cached = { version: stored.version, catalog: loadCatalog(stored.definitions), zones };
      }
      const context = { tx, catalog: seen.catalog, zones: seen.zones, sizes, cache, now: await clock(), log, updates };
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
