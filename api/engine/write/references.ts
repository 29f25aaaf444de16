import { NO_SNAPSHOT, READING, RESTRUCTURING } from "../../../db/connection/openings.ts";
import { pageOfLoads } from "../../../db/queries/references.ts";
import { take } from "../model/allowance.ts";
import type { Transact } from "../model/context.ts";
import type { ReferenceMaps } from "../model/nouns.ts";
import { packMap } from "../storage/reference-buckets.ts";
import { referencesOf } from "../storage/reference-lookup.ts";
import { checkMapName, deleteLoad, storeLoad } from "./reference-loads.ts";

/** `thenDerive` wakes the deriver once a change is committed. */
export function referenceMapsOn(transact: Transact, thenDerive: <T>(change: Promise<T>) => Promise<T>): ReferenceMaps {
  return {
    async loadReference(map, effectiveAt, entries) {
      checkMapName(map);
      const packed = await packMap(entries);
      return thenDerive(transact(NO_SNAPSHOT, (context) => storeLoad(context, map, effectiveAt, packed)));
    },
    deleteReference: (map, effectiveAt) =>
      thenDerive(transact(RESTRUCTURING, (context) => deleteLoad(context, map, effectiveAt))),
    listReferenceLoads: ({ map, after, first }) =>
      transact(READING, ({ tx }) => {
        if (map !== null) checkMapName(map);
        return pageOfLoads(tx, map, after ?? 0, first);
      }),
    lookUpReference: (map, keys, at, taken) =>
      transact(READING, async (context) => {
        checkMapName(map);
        take(taken, keys.length);
        const values = await referencesOf(context).lookUp(
          map,
          new Float64Array(keys.length).fill(at ?? context.now),
          keys,
          (bytes) => taken?.hold.grow(bytes),
        );
        return values.includes(undefined) ? null : values;
      }),
  };
}
