// Has Yoga parse within our limits, and remember only so much of what it has parsed.
import type { DocumentNode } from "graphql";
import type { Plugin } from "graphql-yoga";
import { LRUCache } from "lru-cache";
import { parseQuery } from "../graphql/document.ts";
import { QUERY_CACHE_LENGTH } from "../limits.ts";

export const useQueryLimits: Plugin = { onParse: ({ setParseFn }) => setParseFn(parseQuery) };

/** Yoga's own hold a thousand queries of any length. */
function byQuery<Value extends object>() {
  const cache = new LRUCache<string, Value>({
    max: 1_000,
    maxSize: QUERY_CACHE_LENGTH,
    sizeCalculation: (_, query) => query.length + 1,
  });
  return {
    get: (query: string) => cache.get(query),
    set: (query: string, value: Value) => void cache.set(query, value),
  };
}

export const queryCaches = () => ({ documentCache: byQuery<DocumentNode>(), errorCache: byQuery<Error>() });
