// Each thread keeps what it has read of the newest version of the graph that it has met. A transaction uses that only while
// it sees the same version, and otherwise reads the tables.
import type { Transaction } from "../../../db/connection/database.ts";
import { type GraphView, graphViews, readGraphLog, STAMPS } from "../../../db/queries/graph-log.ts";
import { GRAPH_CACHE_BYTES, GRAPH_CACHE_HEAP_PERCENT } from "../../limits.ts";
import { shareOfHeap } from "../../memory.ts";
import { KnownGraph } from "./known.ts";

const MOST_BYTES = Math.min(GRAPH_CACHE_BYTES, shareOfHeap(GRAPH_CACHE_HEAP_PERCENT));

interface Cache {
  graph: KnownGraph;
  version: number;
  /** The stamps of the log at that version. */
  stamps: Set<number>;
  /** A transaction that began later sees that version or a newer one, unless the database has been replaced. */
  movedAt: number;
}

const caches = new WeakMap<object, Cache>();
const catchUps = new WeakMap<GraphView, Promise<void>>();

function cacheOf({ database }: GraphView): Cache {
  const cache = caches.get(database) ?? { graph: new KnownGraph(), version: -1, stamps: new Set(), movedAt: -Infinity };
  caches.set(database, cache);
  return cache;
}

/** Brings the cache to the transaction's version, unless that may be the older one. */
async function catchUp(tx: Transaction, view: GraphView, cache: Cache): Promise<void> {
  while (cache.version !== view.version) {
    const { version, stamps, graph } = cache;
    const log = await readGraphLog(tx, graph.isEmpty ? null : [...stamps]);
    if (!graphViews.has(tx)) return;
    if (cache.version !== version) continue;
    const unseen = log.filter(({ stamp, subject }) => subject !== null && !stamps.has(stamp));
    // Only if they add up are they all that differs.
    const isWhole = version >= 0 && unseen.reduce((sum, { stamp }) => (sum + stamp) % STAMPS, version) === view.version;
    if (isWhole) for (const change of unseen) cache.graph.forget(change);
    else if (view.began > cache.movedAt) cache.graph = new KnownGraph();
    else return;
    cache.version = view.version;
    cache.stamps = new Set(log.map(({ stamp }) => stamp));
    cache.movedAt = performance.now();
  }
}

/**
 * Answers a question about the graph as the transaction sees it. `ask` reads what the known graph lacks, and gives the
 * function that adds that and answers. It is asked again, of an empty graph, if the cache moves on while it reads.
 */
export async function askGraph<T>(tx: Transaction, ask: (graph: KnownGraph) => Promise<() => T>): Promise<T> {
  const view = graphViews.get(tx);
  if (view) {
    const cache = cacheOf(view);
    const isShared = () => cache.version === view.version && graphViews.has(tx);
    if (!isShared()) {
      if (!catchUps.has(view)) catchUps.set(view, catchUp(tx, view, cache));
      await catchUps.get(view);
    }
    if (isShared()) {
      const { graph } = cache;
      const answer = await ask(graph);
      if (isShared()) {
        const result = answer();
        if (cache.graph.bytes > MOST_BYTES) cache.graph = new KnownGraph();
        return result;
      }
    }
  }
  return (await ask(new KnownGraph()))();
}

/** For a thread that may ask nothing for a while. The log is short, and a cache that falls behind it starts again empty. */
export const keepUpWithGraph = (tx: Transaction): Promise<void> => askGraph(tx, async () => () => {});
