// The rules that this process follows in each zone: Node's, unless a database has recorded newer ones.
import { IANAZone } from "luxon";
import { Refusal } from "../errors.ts";
import { instantIn, offsetIn, rulesInNode, UTC_RULES, type ZoneRules } from "./zone-rules.ts";

export const UTC = "UTC";

/** The release of IANA's zone data that Node has, such as "2025c". Later releases sort later. Empty in the studio. */
export const NODE_ZONE_DATA: string = globalThis.process?.versions.tz ?? "";

export interface Edition {
  /** The release of the zone data that the rules are from. */
  release: string;
  rules: ZoneRules;
}

/** Names of zones are the same in any case. */
export const zoneKey = (zone: string): string => zone.toLowerCase();

const followed = new Map<string, Edition>([[zoneKey(UTC), { release: NODE_ZONE_DATA, rules: UTC_RULES }]]);

export const hasRules = (zone: string): boolean => followed.has(zoneKey(zone)) || IANAZone.isValidZone(zone);

/** The keys of the zones whose rules this process has used so far. */
export const zonesMet = (): string[] => [...followed.keys()];

/** Only a stored name can lack them, and only if no server that knew the zone has recorded its rules. */
export function requireRules(zone: string): void {
  if (hasRules(zone)) return;
  throw new Refusal(
    "BAD_DEFINITION",
    `the time zone \`${zone}\` is not in this Node's zone data (${NODE_ZONE_DATA}), so its local times cannot be found; ` +
      "start Headrace once on a newer Node, or name another zone",
  );
}

export function editionOf(zone: string): Edition {
  const key = zoneKey(zone);
  let edition = followed.get(key);
  if (edition) return edition;
  requireRules(zone);
  edition = { release: NODE_ZONE_DATA, rules: rulesInNode(zone) };
  followed.set(key, edition);
  return edition;
}

/** Follows the edition from now on, unless this process has a newer one. */
export function offerEdition(zone: string, edition: Edition): void {
  const own = followed.get(zoneKey(zone))?.release ?? (hasRules(zone) ? NODE_ZONE_DATA : "");
  if (edition.release >= own) followed.set(zoneKey(zone), edition);
}

/** Whatever is cached for a zone must be cached under these, since newer ones may replace them. */
export const rulesOf = (zone: string): ZoneRules => (zone === UTC ? UTC_RULES : editionOf(zone).rules);

export const offsetMs = (zone: string, time: number): number => offsetIn(rulesOf(zone), time);

export const instantOf = (zone: string, wall: number): number => instantIn(rulesOf(zone), wall);
