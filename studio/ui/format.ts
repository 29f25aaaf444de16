import { DateTime } from "luxon";

export const NOTHING = "–";

export const millisecondsOf = (time: string | number): number => (typeof time === "number" ? time : Date.parse(time));

/** On the clocks of the zone, with seconds only where there are any. */
export function formatTime(time: string | number | null | undefined, zone: string): string {
  if (time == null) return NOTHING;
  const local = DateTime.fromMillis(millisecondsOf(time), { zone });
  const seconds = local.millisecond ? ":ss.SSS" : local.second ? ":ss" : "";
  // The repeated hour of a clock change would otherwise read the same twice.
  const offset = local.getPossibleOffsets().length > 1 ? " ZZ" : "";
  return local.toFormat(`yyyy-MM-dd HH:mm${seconds}${offset}`);
}

export const formatCount = (count: number): string => count.toLocaleString("en");

export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Fractions are cut to twelve digits, which hides the noise of binary arithmetic. */
export function formatValue(value: unknown, unit?: string | null): string {
  if (value == null) return NOTHING;
  const rounded = typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(12)) : value;
  const text = typeof rounded === "string" ? rounded : JSON.stringify(rounded);
  return unit ? `${text} ${unit}` : text;
}
