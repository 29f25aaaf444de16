import { lockCatalog, versionsSeen } from "../../../db/queries/catalog.ts";
import { insertBuckets, insertLoad, newLoadId, nextLoadTime, takeLoad } from "../../../db/queries/references.ts";
import { makeColumnStale } from "../../../db/queries/stale.ts";
import { Refusal } from "../../errors.ts";
import { EMPTY_CATALOG, loadCatalog } from "../../language/stored.ts";
import { longestLengthMs } from "../../time/grid.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import type { Context } from "../model/context.ts";
import { derivedAmong } from "../model/dependents.ts";
import { ID_RULE, isId, shown } from "../model/names.ts";
import type { PackedMap } from "../storage/reference-buckets.ts";

const BUCKETS_PER_COPY = 4096;

export function checkMapName(map: string): void {
  if (!isId(map)) throw new Refusal("BAD_VALUE", `${shown(map)} cannot name a map: like ${ID_RULE}`);
}

/** The caller holds the exclusive lock. */
async function makeCoveredRowsStale({ tx, catalog }: Context, map: string, effectiveAt: number): Promise<void> {
  // A regular output has a row at the next load too.
  const to = (await nextLoadTime(tx, map, effectiveAt)) + 1;
  for (const { id, template, cycle, derivation } of derivedAmong(catalog.columns)) {
    const { formula } = derivation;
    if (!formula?.maps.includes(map)) continue;
    const from = effectiveAt - (cycle ? longestLengthMs(cycle) : 0);
    await makeColumnStale(tx, template.id, id, formula.looksUpAnyTime ? ALL_TIME : { from, to });
  }
}

/** Needs a transaction without a snapshot: it locks only once the entries are stored, and must then see all commits. */
export async function storeLoad(context: Context, map: string, effectiveAt: number, packed: PackedMap) {
  const { tx, now } = context;
  const id = await newLoadId(tx);
  for (let start = 0; start < packed.filled.length; start += BUCKETS_PER_COPY) {
    const batch = packed.filled.slice(start, start + BUCKETS_PER_COPY);
    await insertBuckets(
      tx,
      batch.map((bucket) => ({ load: id, ...bucket })),
    );
  }
  await lockCatalog(tx);
  const { stored } = await versionsSeen(tx, 0);
  await takeLoad(tx, map, effectiveAt);
  await insertLoad(tx, { map, effectiveAt, id, count: packed.count, buckets: packed.buckets, loadedAt: now });
  const catalog = stored ? loadCatalog(stored.definitions) : EMPTY_CATALOG;
  await makeCoveredRowsStale({ ...context, catalog }, map, effectiveAt);
  return packed.count;
}

/** Gives the number of entries that it had. */
export async function deleteLoad(context: Context, map: string, effectiveAt: number): Promise<number> {
  checkMapName(map);
  const load = await takeLoad(context.tx, map, effectiveAt);
  if (!load) {
    const problem = `the map ${shown(map)} has no load effective at ${writeStamp(effectiveAt)}`;
    throw new Refusal("NOT_FOUND", `${problem}; list its loads to find the time`);
  }
  await makeCoveredRowsStale(context, map, effectiveAt);
  return load.count;
}
