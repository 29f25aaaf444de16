// Paging for lists that belong to a stream, and for lists across the fleet.
import type { FleetRequest, Placed } from "../engine/diagnose/status/api.ts";
import { Refusal } from "../errors.ts";
import { MAX_PAGE_SIZE } from "../limits.ts";
import { builder } from "./builder.ts";
import { checkFirst, notACursor, pageArguments } from "./paging.ts";

export const sliceArguments = builder.args((t) => ({
  first: pageArguments.first,
  skip: t.int({ defaultValue: 0, description: "How many to leave out at the start." }),
}));

export function checkSlice({ first, skip }: { first: number; skip: number }) {
  if (skip < 0) throw new Refusal("BAD_VALUE", `\`skip\` is ${skip}. Give 0 or more.`);
  return { first: checkFirst(first, MAX_PAGE_SIZE), skip };
}

export const fleetArguments = builder.args((t) => ({
  template: t.string({ required: false, description: "Only those of this template." }),
  ...pageArguments,
}));

function placeAt(cursor: string): number[] {
  if (/^\d{1,9}\.\d{1,15}(\.\d{1,2})?$/.test(cursor)) return cursor.split(".").map(Number);
  throw notACursor(cursor);
}

export async function loadFleetPage<Node>(
  { template, first, after }: { template?: string | null; first: number; after?: string | null },
  list: (request: FleetRequest) => Promise<Placed<Node>[]>,
) {
  checkFirst(first, MAX_PAGE_SIZE);
  const found = await list({
    template: template ?? null,
    after: after == null ? [] : placeAt(after),
    first: first + 1,
  });
  return {
    edges: found.slice(0, first).map(({ place, item }) => ({ cursor: place.join("."), node: item })),
    hasNextPage: found.length > first,
    hasPreviousPage: after != null,
  };
}
