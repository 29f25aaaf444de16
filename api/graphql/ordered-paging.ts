// Relay connections over things that are ordered by a value and then a key. A cursor holds both, so it outlives its item.
import type { Rank } from "../engine/query/ranking.ts";
import { MAX_PAGE_SIZE } from "../limits.ts";
import { checkFirst, notACursor } from "./paging.ts";

const cursorOf = ({ value, key }: Rank) => Buffer.from(JSON.stringify([value, key])).toString("base64url");

function rankAt(cursor: string): Rank {
  try {
    const [value, key] = JSON.parse(Buffer.from(cursor, "base64url").toString());
    const isValue = value === null || typeof value === "number" || typeof value === "string";
    if (isValue && Number.isSafeInteger(key)) return { value, key };
  } catch {
    // Refused below, like JSON of the wrong shape.
  }
  throw notACursor(cursor);
}

/** `list` gives at most `count` nodes that follow `after`, in order. */
export async function loadOrderedPage<Node>(
  request: { first: number; after?: string | null },
  list: (after: Rank | null, count: number) => Promise<{ node: Node; rank: Rank }[]>,
) {
  const first = checkFirst(request.first, MAX_PAGE_SIZE);
  const after = request.after == null ? null : rankAt(request.after);
  const items = await list(after, first + 1);
  return {
    edges: items.slice(0, first).map(({ node, rank }) => ({ cursor: cursorOf(rank), node })),
    hasNextPage: items.length > first,
    hasPreviousPage: after !== null,
  };
}
