// The time functions, in the component's zone.

import assert from "node:assert";
import { type CalendarField, markRanges, toCalendarField } from "../../../../core-wasm/calendar.ts";
import { assemble, type Operand, run } from "../../../../core-wasm/formula.ts";
import { inCore, newColumn } from "../../../../core-wasm/host.ts";
import { concatenate, sortDistinct } from "../../../../core-wasm/samples.ts";
import { DAY_MS } from "../../../time/cycles.ts";
import type { TimeFilter } from "../../../time/filters.ts";
import { passingRanges } from "../../../time/filters.ts";
import type { Range } from "../../../time/ranges.ts";
import { formatTimes } from "./format-times.ts";
import type { HostStep } from "./host-step.ts";
import { wallClock } from "./wall-clock.ts";

function fieldOf(time: Operand, zone: string, field: CalendarField): Operand {
  if (typeof time !== "number") return toCalendarField(wallClock(time, zone), field);
  return toCalendarField(wallClock(inCore([time]), zone), field)[0] as number;
}

const fieldStep =
  (field: CalendarField): HostStep =>
  ([time = Number.NaN], { zone }) =>
    fieldOf(time, zone, field);

const days: HostStep = ([from = Number.NaN, to = Number.NaN], { times, zone }) => {
  const output = newColumn(times.length);
  const operands = [fieldOf(to, zone, "epochDay"), fieldOf(from, zone, "epochDay")];
  run(assemble([{ op: "subtract", operands, output }]), 0, output.length);
  return output;
};

/** Ranges that cover ascending times, and have no more days in all than there are times. */
function covering(times: Float64Array): Range[] {
  if (times.length === 0) return [];
  const range = { from: times[0] as number, to: (times.at(-1) as number) + 1 };
  if (range.to - range.from <= times.length * DAY_MS) return [range];
  const half = times.length >> 1;
  return [...covering(times.subarray(0, half)), ...covering(times.subarray(half))];
}

/** 1 for each time that passes the filter, and 0 for the others. */
export function timesPassing(times: Float64Array, filter: TimeFilter, zone: string): Float64Array {
  const ranges = covering(sortDistinct(concatenate([times]))).flatMap((range) => passingRanges(filter, zone, range));
  return markRanges(times, ranges);
}

const inFilter: HostStep = (_, { times, zone }, { filter = assert.fail("inFilter names its filter") }) =>
  timesPassing(times, filter, zone);

export const TIME_STEPS = {
  sampleTime: (_, rows) => rows.times,
  sampleEnd: (_, rows) => rows.ends(),
  year: fieldStep("year"),
  month: fieldStep("month"),
  day: fieldStep("day"),
  hour: fieldStep("hour"),
  minute: fieldStep("minute"),
  weekday: fieldStep("weekday"),
  days,
  dtFormatter: formatTimes,
  inFilter,
} satisfies Record<string, HostStep>;
