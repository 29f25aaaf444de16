// The variables that read the stream's own stored values: what they start from, and what they leave in the carry.

import type { Past } from "../../../../core-wasm/history.ts";
import { newColumn } from "../../../../core-wasm/host.ts";
import { lowerBound, NO_CELLS } from "../../../../core-wasm/samples.ts";
import { recall, remember } from "./carry.ts";
import type { OwnPast, Rows } from "./rows.ts";

const keysOf = ({ index }: OwnPast) => ({ values: `past${index}`, lasts: `lasts${index}` });

export function recallPast(variable: OwnPast, { times, variables, carry }: Rows): Past {
  const { wanted, wantedLasts, inputLasts, lag, fill } = variable;
  const keys = keysOf(variable);
  const earlier = recall(carry, keys.values);
  const count = earlier.values.length;
  // The carry leaves out the times that are never read, which are the first.
  const withRoom = (cells: Float64Array) => {
    const column = newColumn(count + times.length).fill(0, 0, count);
    column.set(cells, count - cells.length);
    return column;
  };
  return {
    output: variables[variable.index] as Float64Array,
    stored: {
      times: withRoom(earlier.times),
      values: withRoom(earlier.values),
      lasts: withRoom(wanted ? recall(carry, keys.lasts).times : earlier.times),
    },
    count,
    wanted,
    readAt: wanted ? (wantedLasts ?? wanted) : times,
    lasts: (wanted && inputLasts) ?? times,
    lag,
    fill,
    maxAgeMs: variable.maxAgeMs ?? Infinity,
    default: variable.default ?? Number.NaN,
  };
}

/** The position of the first of `count` stored values that a later row can read. */
function firstReadable({ stored, wanted, readAt, lag, fill, maxAgeMs }: Past, count: number): number {
  const hasExpired = (at: number) => (readAt.at(-1) as number) - (stored.lasts[at] as number) >= maxAgeMs;
  // After an expiry, nothing is read until one more value is stored.
  if (!wanted) return Math.max(0, count - lag + Number(hasExpired(count - 1)));
  const unread = lowerBound(stored.times.subarray(0, count), (wanted.at(-1) as number) + 1);
  const mayFill = fill && unread > 0 && count - unread < lag && !hasExpired(unread - 1);
  return mayFill ? unread - 1 : unread;
}

export function rememberPast(variable: OwnPast, past: Past, added: number, { carry }: Rows, isText: boolean): void {
  const count = past.count + added;
  const first = firstReadable(past, count);
  const keys = keysOf(variable);
  for (const key of Object.values(keys)) carry.delete(key);
  if (first >= count) return;

  const { times, values, lasts } = past.stored;
  const ages = variable.maxAgeMs !== null;
  const firstTimed = past.wanted ? first : count - Number(ages);
  remember(
    carry,
    keys.values,
    { times: times.subarray(firstTimed, count), values: values.subarray(first, count) },
    isText,
  );
  if (past.wanted && past.fill && ages) {
    remember(carry, keys.lasts, { times: lasts.subarray(first, count), values: NO_CELLS }, false);
  }
}
