import { IANAZone } from "luxon";
import { DAY_MS } from "./cycles.ts";

export const UTC = "UTC";

/** What the zone's clocks are ahead of UTC at a time. */
export function offsetMs(zone: string, time: number): number {
  return zone === UTC ? 0 : Math.round(IANAZone.create(zone).offset(time) * 60_000);
}

/** When the zone's clocks show `wall`. A skipped time moves forward by the skip; a repeated one is its first. */
export function instantOf(zone: string, wall: number): number {
  const before = offsetMs(zone, wall - DAY_MS);
  if (offsetMs(zone, wall - before) === before) return wall - before;
  const after = offsetMs(zone, wall + DAY_MS);
  return offsetMs(zone, wall - after) === after ? wall - after : wall - before;
}
