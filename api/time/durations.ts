// ISO 8601 durations of fixed length: a day is 24 hours, and there are no months or years.
import { DAY_MS } from "./cycles.ts";

const DURATION = /^P(?:(\d+)W)?(?:(\d+)D)?(?:T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d{1,3})?)S)?)?$/i;
const PART_MS = [7 * DAY_MS, DAY_MS, 3_600_000, 60_000, 1000];

/** Null unless the text is such a duration in whole milliseconds, such as `PT15M` or `P1DT12H`. It may be 0. */
export function durationMs(text: string): number | null {
  const parts = DURATION.exec(text);
  if (!parts || text.length === 1) return null;
  const total = PART_MS.reduce((sum, unitMs, i) => sum + Math.round(Number(parts[i + 1] ?? 0) * unitMs), 0);
  return Number.isSafeInteger(total) ? total : null;
}
