// Makes the line of a stream from what was read of a range.
import type { Grid } from "../../api/time/grid.ts";
import type { Range } from "../../api/time/ranges.ts";
import type { Line } from "../chart/lines.ts";
import { formatTime, millisecondsOf } from "../ui/format.ts";
import type { ShownStream } from "../ui/stream-page.tsx";
import type { CurveQuery, PeriodsFragment } from "./operations.generated.ts";

export interface Curve {
  line: Line;
  /** Where it stops, if the range holds more than was read. */
  cutAt: number | null;
}

const MEAN_SPACINGS_IN_A_GAP = 4;

export const hasPeaks = ({ column }: ShownStream): boolean => !/STRING|JSON|ARRAY/.test(column.type);

/** A state, unlike a measurement, holds until the next. */
const holds = ({ column }: ShownStream) =>
  column.kind === "POINT" || (column.kind === "REGULAR" && /BOOLEAN|STRING|JSON|ARRAY|DATETIME/.test(column.type));

/** The longest stretch with no samples that the line crosses. */
export function gapMsOf(stream: ShownStream): number {
  const { column, head, tail, count } = stream;
  if (holds(stream)) return Number.MAX_SAFE_INTEGER;
  if (column.cycle || !head || !tail) return 0;
  return Math.ceil((MEAN_SPACINGS_IN_A_GAP * (millisecondsOf(tail) - millisecondsOf(head))) / count);
}

export function curveOf(stream: ShownStream, read: CurveQuery["stream"], grid: Grid, range: Range): Curve {
  const { column, component, ref } = stream;
  const isStepped = Boolean(column.cycle) || holds(stream);
  const line: Line = { label: ref.stream, times: [], values: [], isStepped };
  if (!read) return { line, cutAt: null };
  const cutAt = read.samples?.next ? millisecondsOf(read.samples.next) : null;
  const gapMs = gapMsOf(stream);
  const add = (time: number, value: unknown) => {
    line.times.push(time);
    line.values.push(value);
  };
  // The samples on either side carry the line to the edges.
  for (const page of [read.before, read.peaks, read.samples, cutAt === null ? read.after : undefined]) {
    for (const [i, time] of page?.times.entries() ?? []) {
      const end = grid.endOf(line.times.at(-1) ?? Infinity);
      // Between peaks, the server has marked the gaps.
      if ((i === 0 || page !== read.peaks) && time - end > gapMs) add(end, null);
      const value = page?.values[i];
      add(time, column.type === "DATETIME" && typeof value === "string" ? formatTime(value, component.zone) : value);
    }
  }
  const last = line.times.at(-1);
  if (last !== undefined && isStepped) {
    const end = column.cycle ? grid.endOf(last) : (cutAt ?? range.to);
    if (end > last) add(end, null);
  }
  return { line, cutAt };
}

export const spanOf = ({ from, to }: { from: string | null; to: string | null }): Range => ({
  from: from ? millisecondsOf(from) : -Infinity,
  to: to ? millisecondsOf(to) : Infinity,
});

export function cutOf({ nodes, pageInfo }: PeriodsFragment): number | null {
  const last = nodes.at(-1);
  return pageInfo.hasNextPage && last ? spanOf(last).to : null;
}

/** A link's samples leave out where it is linked to nothing, and its periods do not. */
export function linkCurveOf({ ref }: ShownStream, periods: PeriodsFragment | null | undefined, range: Range): Curve {
  const targets = new Map<number, string | null>();
  for (const period of periods?.nodes ?? []) {
    const { from, to } = spanOf(period);
    targets.set(period.from ? from : Math.min(range.from, to - 1), period.target);
    targets.set(period.to ? to : Math.max(range.to, from + 1), null);
  }
  const line = { label: ref.stream, times: [...targets.keys()], values: [...targets.values()], isStepped: true };
  return { line, cutAt: periods ? cutOf(periods) : null };
}
