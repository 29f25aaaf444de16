// Relay connections over things that are ordered by a number.
import { cite, Refusal } from "../errors.ts";
import { MAX_PAGE_SIZE } from "../limits.ts";
import { builder } from "./builder.ts";

interface Edge<Node> {
  cursor: string;
  node: Node;
}

interface Page<Node> {
  edges: Edge<Node>[];
  hasNextPage: boolean;
  hasPreviousPage: boolean;
  /** Counts the whole list, for a connection that offers that. */
  count?: () => Promise<number>;
}

export function checkFirst(first: number, limit: number, name = "MAX_PAGE_SIZE", argument = "first"): number {
  if (first >= 1 && first <= limit) return first;
  const code = first < 1 ? "BAD_VALUE" : "LIMIT_EXCEEDED";
  throw new Refusal(
    code,
    `\`${argument}\` is ${first}. Ask for 1 to ${cite({ [name]: limit })} at a time, and page for more.`,
  );
}

export const notACursor = (cursor: string): Refusal =>
  new Refusal("BAD_VALUE", `${JSON.stringify(cursor)} is not a cursor. Pass the \`endCursor\` of the page before.`);

function keyAt(cursor: string): number {
  if (/^\d{1,15}$/.test(cursor)) return Number(cursor);
  throw notACursor(cursor);
}

export const pageArguments = builder.args((t) => ({
  first: t.int({ defaultValue: 100, description: `How many to give, at most ${MAX_PAGE_SIZE}.` }),
  after: t.string({ required: false, description: "The `endCursor` of the page before." }),
}));

/** `list` gives at most `count` nodes whose keys are above `after`, in the order of their keys. */
export async function loadPage<Node>(
  request: { first: number; after?: string | null },
  keyOf: (node: Node) => number,
  list: (after: number | null, count: number) => Promise<Node[]>,
): Promise<Page<Node>> {
  const first = checkFirst(request.first, MAX_PAGE_SIZE);
  const after = request.after == null ? null : keyAt(request.after);
  const nodes = await list(after, first + 1);
  return {
    edges: nodes.slice(0, first).map((node) => ({ cursor: String(keyOf(node)), node })),
    hasNextPage: nodes.length > first,
    hasPreviousPage: after !== null,
  };
}

const PageInfo = builder.objectRef<Page<unknown>>("PageInfo").implement({
  description: "Where a page lies in its list.",
  fields: (t) => ({
    hasNextPage: t.exposeBoolean("hasNextPage", { description: "Whether more follow." }),
    hasPreviousPage: t.exposeBoolean("hasPreviousPage", { description: "Whether it was asked for with `after`." }),
    startCursor: t.string({
      nullable: true,
      description: "The cursor of its first item; null if it is empty.",
      resolve: (page) => page.edges[0]?.cursor,
    }),
    endCursor: t.string({
      nullable: true,
      description: "The `after` of the next page; null if this one is empty.",
      resolve: (page) => page.edges.at(-1)?.cursor,
    }),
  }),
});

export function connectionOf<Node>(nodeType: ReturnType<typeof builder.objectRef<Node>>) {
  // Pothos cannot work out the shape of a field whose type is generic.
  const type = nodeType as unknown as ReturnType<typeof builder.objectRef<unknown>>;
  const edge = builder.objectRef<Edge<unknown>>(`${type.name}Edge`).implement({
    description: `A ${type.name} and its place in the list.`,
    fields: (t) => ({
      cursor: t.exposeString("cursor", { description: "As `after`, it gives the items that follow this one." }),
      node: t.field({ type, description: "The item.", resolve: ({ node }) => node }),
    }),
  });
  return builder.objectRef<Page<Node>>(`${type.name}Connection`).implement({
    description: `One page of ${type.name} items.`,
    fields: (t) => ({
      edges: t.field({ type: [edge], description: "The items with their cursors.", resolve: (page) => page.edges }),
      nodes: t.field({
        type: [type],
        description: "The items.",
        resolve: (page) => page.edges.map(({ node }) => node),
      }),
      pageInfo: t.field({ type: PageInfo, description: "How to get the next page.", resolve: (page) => page }),
    }),
  });
}
