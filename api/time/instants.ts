import { MAX_TIME, MIN_TIME } from "../limits.ts";
import { readStamp } from "./stamps.ts";

export const isTime = (value: unknown): value is number =>
  Number.isInteger(value) && (value as number) >= MIN_TIME && (value as number) <= MAX_TIME;

/** A time as the API takes it: RFC 3339 with an offset, or epoch milliseconds. */
export function readInstant(value: unknown): number | undefined {
  const stamp = typeof value === "string" ? readStamp(value) : null;
  const time = stamp?.isRfc3339 ? stamp.wallMs - (stamp.offsetMs ?? 0) : value;
  return isTime(time) ? time + 0 : undefined;
}
