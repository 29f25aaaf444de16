// A database records the rules of each zone that it uses, and every server follows the record.

import type { Transaction } from "../../../db/connection/database.ts";
import { loadZoneRecords, saveZoneRecords, type ZoneRecord } from "../../../db/queries/zones.ts";
import { parseRules } from "../../time/zone-rules.ts";
import { editionOf, hasRules, offerEdition, zoneKey } from "../../time/zones.ts";
import type { ZoneRecords } from "../model/context.ts";
import { breathe } from "../model/pacing.ts";

/** Loads the records, and follows those that are not older than the rules of this process. */
export async function followRecords(tx: Transaction): Promise<ZoneRecords> {
  const records = await loadZoneRecords(tx);
  for (const { zone, release, rules } of records) offerEdition(zone, { release, rules: parseRules(rules) });
  return new Map(records.map((record) => [record.zone, record]));
}

export const isOutdated = ({ zone, release }: ZoneRecord): boolean => release < editionOf(zone).release;

/** The keys of those zones that have rules, but no record. */
export const unrecordedAmong = (records: ZoneRecords, zones: readonly string[]): string[] =>
  [...new Set(zones.map(zoneKey))].filter((zone) => !records.has(zone) && hasRules(zone));

/** The records of the rules that this process follows. Node takes a while to give a zone's rules for the first time. */
export async function currentRecords(zones: readonly string[]): Promise<ZoneRecord[]> {
  const records: ZoneRecord[] = [];
  for (const zone of zones) {
    const { release, rules } = editionOf(zone);
    records.push({ zone, release, rules: rules.text });
    await breathe();
  }
  return records;
}

/** For zones that come into use. Gives whether any was new; the caller must then give the catalog a new version. */
export async function recordNewZones(
  { tx, zones: records }: { tx: Transaction; zones: ZoneRecords },
  zones: readonly string[],
): Promise<boolean> {
  const added = await currentRecords(unrecordedAmong(records, zones));
  if (added.length > 0) await saveZoneRecords(tx, added);
  return added.length > 0;
}
