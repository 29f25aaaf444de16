import { NO_SNAPSHOT, READING, RESTRUCTURING } from "../../../db/openings.ts";
import { pageOfLoads } from "../../../db/references.ts";
import { take } from "../allowance.ts";
import type { ReferenceMaps } from "../api.ts";
import type { Transact } from "../context.ts";
import { packMap } from "./buckets.ts";
import { checkMapName, deleteLoad, storeLoad } from "./loads.ts";
import { referencesOf } from "./lookup.ts";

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
