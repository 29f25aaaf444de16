// Times on the wall clock. A null or a fault passes through every kernel here.
import { fillCells, get, lowerBound, set } from "./cells";

/** The host reads these numbers from the module's exports, by name. */
export enum CalendarField {
  year,
  month,
  day,
  weekday,
  epochDay,
  hour,
  minute,
}

const DAY_MS: f64 = 86400000;
const HOUR_MS: f64 = 3600000;
const MINUTE_MS: f64 = 60000;

/**
 * Adds to each time the offset of the stretch that holds it. A time outside `[least, end)` is a fault.
 * Lists in `missing` the starts of the UTC days that no stretch covers, and counts them; their rows are not written.
 */
export function wallTimes(
  times: usize,
  count: i32,
  least: f64,
  end: f64,
  starts: usize,
  ends: usize,
  offsets: usize,
  stretches: i32,
  out: usize,
  missing: usize,
): i32 {
  let missed = 0;
  let from = Infinity;
  let to = -Infinity;
  let offset: f64 = 0;
  for (let i = 0; i < count; i++) {
    const time = Math.floor(get(times, i));
    if (!(time >= from && time < to)) {
      if (!(time >= least && time < end)) {
        set(out, i, Number.isNaN(time) ? time : Infinity);
        continue;
      }
      const stretch = lowerBound(ends, 0, stretches, time + 1);
      if (stretch < stretches && get(starts, stretch) <= time) {
        from = get(starts, stretch);
        to = get(ends, stretch);
        offset = get(offsets, stretch);
      } else {
        from = Math.floor(time / DAY_MS) * DAY_MS;
        to = from + DAY_MS;
        set(missing, missed++, from);
      }
    }
    set(out, i, time + offset);
  }
  return missed;
}

/** Counts from a 1 March that starts a 400-year cycle, so that leap days come last and nothing is negative. */
const DAYS_FROM_MARCH_OF_MINUS_400: i32 = 865565;

function dateField(field: CalendarField, epochDay: i32): i32 {
  if (field === CalendarField.epochDay) return epochDay;
  const days = <u32>(epochDay + DAYS_FROM_MARCH_OF_MINUS_400);
  if (field === CalendarField.weekday) return ((days + 2) % 7) + 1;
  const centuries = (4 * days + 3) / 146097;
  const dayOfCentury = days - (146097 * centuries) / 4;
  const years = (4 * dayOfCentury + 3) / 1461;
  const dayOfYear = dayOfCentury - (1461 * years) / 4;
  const monthsFromMarch = (5 * dayOfYear + 2) / 153;
  if (field === CalendarField.day) return dayOfYear - (153 * monthsFromMarch + 2) / 5 + 1;
  if (field === CalendarField.month) return ((monthsFromMarch + 2) % 12) + 1;
  return <i32>(100 * centuries + years) - 400 + (monthsFromMarch >= 10 ? 1 : 0);
}

/** In place. Neighbours tend to share a day, an hour or a minute, which is then worked out once. */
export function calendarField(field: CalendarField, walls: usize, count: i32): void {
  const unitMs = field === CalendarField.minute ? MINUTE_MS : field === CalendarField.hour ? HOUR_MS : DAY_MS;
  const wraps: f64 = field === CalendarField.minute ? 60 : 24;
  let from = Infinity;
  let to = -Infinity;
  let value: f64 = 0;
  for (let i = 0; i < count; i++) {
    const wall = get(walls, i);
    if (!(wall >= from && wall < to)) {
      if (!Number.isFinite(wall)) continue;
      const units = Math.floor(wall / unitMs);
      from = units * unitMs;
      to = from + unitMs;
      value = unitMs === DAY_MS ? <f64>dateField(field, <i32>units) : units - Math.floor(units / wraps) * wraps;
    }
    set(walls, i, value);
  }
}

/** 1 for each of the times that lies in one of the sorted, disjoint ranges, and 0 for the others. */
export function markRanges(times: usize, count: i32, starts: usize, ends: usize, ranges: i32, out: usize): void {
  fillCells(out, 0, count, 0);
  // The times of a batch ascend only within each stream.
  for (let first = 0, last = 0; first < count; first = last) {
    for (last = first + 1; last < count && get(times, last) >= get(times, last - 1); ) last++;
    let end = first;
    for (let r = lowerBound(ends, 0, ranges, get(times, first)); r < ranges && end < last; r++) {
      const start = lowerBound(times, end, last, get(starts, r));
      end = lowerBound(times, start, last, get(ends, r));
      fillCells(out, start, end, 1);
    }
  }
}
