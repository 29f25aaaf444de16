import type { ReferenceLoad } from "../engine/model/nouns.ts";
import { builder } from "./builder.ts";
import { connectionOf, loadPage, pageArguments } from "./paging.ts";

export const ReferenceLoadType = builder.objectRef<ReferenceLoad>("ReferenceLoad");

ReferenceLoadType.implement({
  description: "The whole of a reference map, as it is true from one time until its next load.",
  fields: (t) => ({
    map: t.exposeString("map", { description: "The name that `lookup` knows it by." }),
    effectiveAt: t.expose("effectiveAt", { type: "Instant", description: "When it begins to be true." }),
    count: t.exposeInt("count", { description: "How many keys it has." }),
    loadedAt: t.expose("loadedAt", { type: "Instant", description: "When it was stored." }),
  }),
});

const ReferenceLoadConnection = connectionOf<ReferenceLoad>(ReferenceLoadType);

builder.queryFields((t) => ({
  referenceLoads: t.field({
    type: ReferenceLoadConnection,
    description: "Loads, in the order in which they were stored.",
    args: { map: t.arg.string({ required: false, description: "Only those of this map." }), ...pageArguments },
    resolve: (_, { map, ...page }, { engine }) =>
      loadPage<ReferenceLoad>(
        page,
        (load) => load.id,
        (after, first) => engine.listReferenceLoads({ map: map ?? null, after, first }),
      ),
  }),
  referenceLookup: t.field({
    type: "Values",
    nullable: true,
    description: "A value for each key, with null for a missing one. Null as a whole before the map's first load.",
    args: {
      map: t.arg.string({ description: "The map's name." }),
      keys: t.arg.stringList({ description: "The keys to look up." }),
      at: t.arg({
        type: "Instant",
        required: false,
        description: "Picks the latest load not after it. By default, now.",
      }),
    },
    resolve: (_, { map, keys, at }, { engine, spent }) => engine.lookUpReference(map, keys, at ?? null, spent),
  }),
}));

const ReferenceResult = builder.objectRef<number>("ReferenceResult").implement({
  description: "What storing or deleting a load did.",
  fields: (t) => ({ count: t.int({ description: "How many keys the load has.", resolve: (count) => count }) }),
});

const loadArguments = builder.args((t) => ({
  map: t.string({ description: "The map's name." }),
  effectiveAt: t.field({ type: "Instant", description: "When the load begins to be true." }),
}));

builder.mutationFields((t) => ({
  referenceLoad: t.field({
    type: ReferenceResult,
    description: "Stores a whole map, replacing any load of the same `effectiveAt`, and re-derives the rows it covers.",
    args: { ...loadArguments, entries: t.arg({ type: "JSON", description: "An object of keys and values." }) },
    resolve: (_, { map, effectiveAt, entries }, { engine }) => engine.loadReference(map, effectiveAt, entries),
  }),
  referenceDelete: t.field({
    type: ReferenceResult,
    description: "Deletes a load, and re-derives the rows that it covered.",
    args: loadArguments,
    resolve: (_, { map, effectiveAt }, { engine }) => engine.deleteReference(map, effectiveAt),
  }),
}));
