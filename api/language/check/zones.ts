import { IANAZone } from "luxon";
import { type Cycle, DAY_MS, meanLengthMs } from "../../time/cycles.ts";
import type { Template } from "../definitions.ts";
import { didYouMean, Mistake } from "../mistakes.ts";
import type { Word } from "../syntax/tree.ts";

export function zoneNamed({ text, offset }: Word): string {
  // Only some versions of Node take '+01:00', and a catalog has to open on all of them.
  if (/^[a-z]/i.test(text) && IANAZone.isValidZone(text)) return text;
  const fix = didYouMean(text, Intl.supportedValuesOf("timeZone")) || "; write an IANA name such as 'Europe/London'";
  throw new Mistake(`no time zone \`${text}\`${fix}`, offset);
}

const isUtc = (timeZone: string): boolean =>
  new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone === "UTC";

/** A table that names no zone must not silently cut another zone's data into UTC's days. */
export function checkWindowZone(variable: Word, cycle: Cycle, own: Template, read: Template): void {
  if (meanLengthMs(cycle) < DAY_MS || own.zone || cycle.zone || !read.zone || isUtc(read.zone)) return;
  throw new Mistake(
    `\`${variable.text}\` reads ${read.name}, which is in ${read.zone}, by the ${cycle.name}, but ${own.name} names no ` +
      `zone; give ${own.name} (TIMEZONE_ID = '${read.zone}'), or 'UTC' if that is meant`,
    variable.offset,
  );
}
