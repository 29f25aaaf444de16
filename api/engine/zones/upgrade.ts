// Brings a database under the zone rules of this process where those are newer, before any other work is done on it.

import { READING, RESTRUCTURING } from "../../../db/connection/openings.ts";
import { replaceCatalog } from "../../../db/queries/catalog.ts";
import { ownZonesByTemplate, saveZoneRecords } from "../../../db/queries/zones.ts";
import type { Catalog } from "../../language/definitions.ts";
import { EMPTY_CATALOG, saveCatalog } from "../../language/stored.ts";
import { parseRules } from "../../time/zone-rules.ts";
import { rulesOf, UTC, zoneKey, zonesMet } from "../../time/zones.ts";
import type { Context, Transact } from "../model/context.ts";
import { currentRecords, isOutdated, unrecordedAmong } from "../storage/zone-records.ts";
import { computesZones, type ZoneChanges, zonesNamed } from "../write/zone-uses.ts";
import { keepingStoredGrids } from "./anchor-year.ts";
import { repairGroup, retryFailed, type ZoneGroup } from "./repair.ts";

async function zoneGroups({ tx, catalog }: Context): Promise<ZoneGroup[]> {
  const templates = new Map([...catalog.templates.values()].map((template) => [template.id, template]));
  return (await ownZonesByTemplate(tx)).flatMap(({ template: id, zone }) => {
    const template = templates.get(id);
    return template ? [{ template, ownZone: zone }] : [];
  });
}

const computingCatalogs = new WeakMap<Catalog, boolean>();

/** Zones that a formula may have found in the data. They are recorded after their first use, as nothing tells sooner. */
function unrecordedComputed({ catalog, zones }: Context): string[] {
  const computes = computingCatalogs.get(catalog) ?? computesZones(catalog);
  computingCatalogs.set(catalog, computes);
  return computes ? unrecordedAmong(zones, zonesMet()) : [];
}

/** The records to save, and the zones in which stored data is, or may be, under other rules. */
async function planUpgrade(context: Context) {
  const { catalog, zones } = context;
  const groups = await zoneGroups(context);
  const inUse = [...zonesNamed(catalog), ...groups.flatMap(({ ownZone }) => ownZone ?? [])];
  const unrecorded = catalog === EMPTY_CATALOG ? [] : unrecordedAmong(zones, inUse);
  const outdated = [...zones.values()].filter(isOutdated);
  const due = new Set([...unrecorded, ...outdated.map(({ zone }) => zone), ...unrecordedComputed(context)]);
  const changes: ZoneChanges = new Map([
    ...unrecorded.map((zone) => [zone, null] as const),
    ...outdated
      .map(({ zone, rules }) => [zone, parseRules(rules)] as const)
      .filter(([zone, before]) => before !== rulesOf(zone)),
  ]);
  return { groups, changes, records: await currentRecords([...due]) };
}

async function upgrade(before: Context): Promise<void> {
  const { tx, log, zones } = before;
  const { groups, changes, records } = await planUpgrade(before);
  if (records.length === 0) return;
  const catalog = zones.has(zoneKey(UTC)) ? before.catalog : await keepingStoredGrids(before, groups);
  const context = { ...before, catalog };
  let moved = 0;
  for (const { template, ownZone } of groups) {
    moved += await repairGroup(context, changes, {
      template: catalog.templates.get(template.name) ?? template,
      ownZone,
    });
  }
  if ([...changes.values()].includes(null)) await retryFailed(context);
  await saveZoneRecords(tx, records);
  await replaceCatalog(tx, saveCatalog(catalog));
  const changed = [...changes].flatMap(([zone, rules]) => (rules ? [zone] : []));
  if (moved + changed.length > 0) {
    log.warn({ zones: changed, moved }, "zone rules have changed; written intervals were moved, and deriving follows");
  }
}

function isBehind(context: Context): boolean {
  if (context.zones.size === 0) return context.catalog !== EMPTY_CATALOG;
  for (const record of context.zones.values()) if (isOutdated(record)) return true;
  return unrecordedComputed(context).length > 0;
}

const BEHIND = Symbol();

/**
 * Transactions that first upgrade the database if they must. The very first looks at every zone in use. Later ones look
 * only at the records, which a server with older rules may add to.
 */
export function underNewestRules(transact: Transact): Transact {
  let hasLooked = false;
  let upgrading: Promise<void> | null = null;
  async function upgradeIfDue(): Promise<void> {
    // Planning once without the lock keeps the usual start, and Node's slow answers, from holding up other servers.
    const { records } = await transact(READING, planUpgrade);
    if (records.length > 0) await transact(RESTRUCTURING, upgrade);
    hasLooked = true;
  }
  return async <T>(opening: string, work: (context: Context) => Promise<T>) => {
    const unlessBehind = (context: Context) => (isBehind(context) ? Promise.resolve(BEHIND) : work(context));
    for (;;) {
      const result = hasLooked ? await transact<T | typeof BEHIND>(opening, unlessBehind) : BEHIND;
      if (result !== BEHIND) return result;
      upgrading ??= upgradeIfDue().finally(() => {
        upgrading = null;
      });
      await upgrading;
    }
  };
}
