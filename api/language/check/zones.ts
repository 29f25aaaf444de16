import { type Cycle, DAY_MS, meanLengthMs } from "../../time/cycles.ts";
import { isIanaName } from "../../time/zone-names.ts";
import { UTC_RULES } from "../../time/zone-rules.ts";
import { hasRules, NODE_ZONE_DATA, rulesOf } from "../../time/zones.ts";
import type { Objection, Template } from "../definitions.ts";
import type { Draft } from "../draft.ts";
import { didYouMean, Mistake } from "../mistakes.ts";
import type { Word } from "../syntax/tree.ts";

const WRITE_IANA = "write an IANA name such as 'Europe/London'";

/** Why a name cannot be given as a zone, and the fix; null if it can. A stored name may have a flaw, and still loads. */
export function zoneFlaw(name: string): string | null {
  if (!hasRules(name)) {
    const fix = didYouMean(name, Intl.supportedValuesOf("timeZone"));
    return `no time zone \`${name}\`${fix || `; ${WRITE_IANA}, or run a newer Node if the zone is newer than ${NODE_ZONE_DATA}`}`;
  }
  if (isIanaName(name)) return null;
  return `\`${name}\` is not an IANA time zone, and may not mean what it seems to (to Node, BST is Asia/Dhaka); ${WRITE_IANA}`;
}

/** To the zones of tables, cycles and filters. One that is new was written by the statements, so its offset is in them. */
export function zoneObjections({ tables, cycles, filters }: Draft): Objection[] {
  const named = [
    ...[...tables.values()].map(({ name, zone }) => ({ subject: name, zone })),
    ...[cycles, filters].flatMap(({ what, zones }) =>
      [...zones].map(([name, zone]) => ({ subject: `${what} '${name}'`, zone })),
    ),
  ];
  return named.flatMap(({ subject, zone }) => {
    const message = zone && zoneFlaw(zone.text);
    return zone && message ? [{ subject, message, offset: zone.offset }] : [];
  });
}

const isUtc = (zone: string): boolean => hasRules(zone) && rulesOf(zone) === UTC_RULES;

/** A table that names no zone must not silently cut another zone's data into UTC's days. */
export function checkWindowZone(variable: Word, cycle: Cycle, own: Template, read: Template): void {
  if (meanLengthMs(cycle) < DAY_MS || own.zone || cycle.zone || !read.zone || isUtc(read.zone)) return;
  throw new Mistake(
    `\`${variable.text}\` reads ${read.name}, which is in ${read.zone}, by the ${cycle.name}, but ${own.name} names no ` +
      `zone; give ${own.name} (TIMEZONE_ID = '${read.zone}'), or 'UTC' if that is meant`,
    variable.offset,
  );
}
