// Has both transports parse within our limits, and remember only so much of what they have parsed.
import { type DocumentNode, type GraphQLError, validate } from "graphql";
import type { Plugin } from "graphql-yoga";
import { LRUCache } from "lru-cache";
import type { Context } from "../graphql/context.ts";
import { parseQuery } from "../graphql/document.ts";
import { makeRoomFor } from "../graphql/room.ts";
import { schema } from "../graphql/schema.ts";
import { QUERY_CACHE_LENGTH } from "../limits.ts";

export const useQueryLimits: Plugin<Context> = {
  onParse: ({ setParseFn }) => setParseFn(parseQuery),
  onExecute: ({ args }) => makeRoomFor(args, args.contextValue.spent.hold),
  onSubscribe: ({ args }) => makeRoomFor(args, args.contextValue.spent.hold),
};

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

const validated = byQuery<{ document: DocumentNode; errors: readonly GraphQLError[] }>();

/** For sockets, over which a client that reconnects may send one query thousands of times. */
export function validatedQuery(query: string) {
  const known = validated.get(query);
  if (known) return known;
  const document = parseQuery(query);
  const result = { document, errors: validate(schema, document) };
  validated.set(query, result);
  return result;
}
