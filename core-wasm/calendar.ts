import { exportedEnum } from "./formula.ts";
import { kernels, newColumn, pointerTo } from "./host.ts";

const core = kernels<{
  wallTimes(
    times: number,
    count: number,
    least: number,
    end: number,
    starts: number,
    ends: number,
    offsets: number,
    stretches: number,
    out: number,
    missing: number,
  ): number;
  calendarField(field: number, walls: number, count: number): void;
  markRanges(times: number, count: number, starts: number, ends: number, ranges: number, out: number): void;
}>();

const fieldCodeOf = exportedEnum("CalendarField");

export type CalendarField = "year" | "month" | "day" | "weekday" | "epochDay" | "hour" | "minute";

interface Range {
  from: number;
  to: number;
}

const edgesOf = (ranges: readonly Range[]) =>
  [pointerTo(ranges.map(({ from }) => from)), pointerTo(ranges.map(({ to }) => to))] as const;

/**
 * What clocks show at times in any order, given sorted stretches that cover whole UTC days. A time outside `valid` is a
 * fault. `walls` is right only if no day is missing.
 */
export function wallTimes(
  times: Float64Array,
  valid: Range,
  stretches: readonly (Range & { offset: number })[],
): { walls: Float64Array; missingDays: Float64Array } {
  const walls = newColumn(times.length);
  const missing = newColumn(times.length);
  const missed = core.wallTimes(
    pointerTo(times),
    times.length,
    valid.from,
    valid.to,
    ...edgesOf(stretches),
    pointerTo(stretches.map(({ offset }) => offset)),
    stretches.length,
    walls.byteOffset,
    missing.byteOffset,
  );
  return { walls, missingDays: missing.subarray(0, missed) };
}

/** In place, on a column in the core's memory. */
export function toCalendarField(walls: Float64Array, field: CalendarField): Float64Array {
  core.calendarField(fieldCodeOf(field), walls.byteOffset, walls.length);
  return walls;
}

/** Whether each of the ascending times lies in one of the sorted, disjoint ranges. */
export function markRanges(times: Float64Array, ranges: readonly Range[]): Float64Array {
  const marks = newColumn(times.length);
  core.markRanges(pointerTo(times), times.length, ...edgesOf(ranges), ranges.length, marks.byteOffset);
  return marks;
}
