// The statements that give cycles and time filters as they are.
import { type Cycle, DAY_MS, DEFAULT_ANCHOR } from "../time/cycles.ts";
import type { TimeFilter } from "../time/filters.ts";
import { writeStamp } from "../time/stamps.ts";
import { WEEKDAYS } from "./check/calendar.ts";
import { quoted } from "./check/literals.ts";
import type { Catalog } from "./definitions.ts";

const localTime = (wallMs: number): string => writeStamp(wallMs).replace(/(:00)?Z$/, "");

const timeOfDay = (ms: number): string => (ms === DAY_MS ? "24:00" : localTime(ms).slice("1970-01-01T".length));

const date = (wallMs: number): string => quoted(localTime(wallMs).slice(0, "1970-01-01".length));

const statementOf = (parts: (string | false | null)[]): string => `${parts.filter(Boolean).join(" ")};`;

export const cycleDdl = ({ name, count, unit, anchor, zone }: Cycle): string =>
  statementOf([
    `CREATE CYCLE ${quoted(name)} EVERY ${count} ${unit}`,
    anchor !== DEFAULT_ANCHOR && `ANCHOR '${localTime(anchor)}'`,
    zone && `TIMEZONE_ID '${zone}'`,
  ]);

export const filterDdl = ({ name, weekdays, hours, months, exceptDates, zone }: TimeFilter): string =>
  statementOf([
    `CREATE TIME FILTER ${quoted(name)}`,
    weekdays && `DAYS (${weekdays.map((day) => WEEKDAYS[day - 1]).join(", ")})`,
    hours && `HOURS '${timeOfDay(hours.from)}' TO '${timeOfDay(hours.to)}'`,
    months && `MONTHS (${months.join(", ")})`,
    exceptDates.length > 0 && `EXCEPT DATES (${exceptDates.map(date).join(", ")})`,
    zone && `TIMEZONE_ID '${zone}'`,
  ]);

/** One statement for each cycle and time filter that was created. */
export const calendarDdl = ({ cycles, filters }: Catalog): string[] => [
  ...[...cycles.values()].map(cycleDdl),
  ...[...filters.values()].map(filterDdl),
];
