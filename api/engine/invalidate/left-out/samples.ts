// Which of a stream's samples a break in its route leaves out.
import type { Head } from "../../../../db/queries/heads.ts";
import { type Grid, INSTANTS } from "../../../time/grid.ts";
import { clip, normalize, type Range, subtract } from "../../../time/ranges.ts";
import { type Break, isNormal } from "../../graph/breaks.ts";
import type { Cause } from "../../model/faults.ts";
import { timeBefore, timeFrom } from "../../storage/neighbours.ts";
import type { StreamReader } from "../../storage/reader.ts";
import type { Route } from "./routes.ts";

export interface BrokenRoute {
  route: Route;
  breaks: Break[];
}

export function causeOf({ need }: Route, each: Break): Cause | null {
  if (need === "link") return each.target === null ? null : "unknownTarget";
  if (isNormal(each)) return null;
  return each.target === null ? "leftOutNoLink" : "leftOutUnknownTarget";
}

/** The breaks that are a fault, and that lie between the stream's first sample and the end of its last. */
export const faultyBreaks = ({ route, breaks }: BrokenRoute, { first, last }: Head, grid: Grid): Break[] =>
  breaks.filter(
    (each) => causeOf(route, each) && each.to > Math.max(first, route.from) && each.from < grid.endOf(last),
  );

/** The times of the samples that need their route at some time in a range. */
async function timesNeeding({ need }: Route, reader: StreamReader, grid: Grid, { from, to }: Range): Promise<Range> {
  if (need === "link") return { from, to };
  if (need === "interval") return { from: grid.startOf(from), to };
  if (need === "moment" || need === "filled") return { from: grid.startOf(from), to: grid.startOf(to) };
  // A regular step ends a millisecond before its reading, and no step leads to the first reading.
  const leadMs = grid === INSTANTS ? 1 : 0;
  const first = Math.max(grid.startOf(from) + leadMs, reader.head.first + 1);
  if (need === "step") return { from: first, to: grid.startOf(to) + leadMs };
  return { from: first, to: (await timeFrom(reader, grid.startOf(to - 1) + leadMs)) + 1 };
}

/** The last sample before each time at which the route is whole again. It fills forward, so it is not left out. */
async function timesFilling({ route, breaks }: BrokenRoute, reader: StreamReader, grid: Grid): Promise<Range[]> {
  const times: Range[] = [];
  for (const { to } of route.need === "filled" ? normalize(breaks) : []) {
    const time = to < Infinity ? await timeBefore(reader, grid.startOf(to)) : -Infinity;
    times.push({ from: time, to: time + 1 });
  }
  return normalize(times);
}

/** For each cause, normalized ranges within which every sample is left out. */
export async function rangesLeftOut(broken: readonly BrokenRoute[], reader: StreamReader, grid: Grid) {
  const found = new Map<Cause, Range[]>();
  for (const each of broken) {
    const { route } = each;
    const faulty = faultyBreaks(each, reader.head, grid);
    const filling = faulty.length > 0 ? await timesFilling(each, reader, grid) : [];
    for (const fault of faulty) {
      const cause = causeOf(route, fault) as Cause;
      const needing = await timesNeeding(route, reader, grid, fault);
      const ranges = found.get(cause) ?? [];
      ranges.push(...subtract(clip([needing], { from: route.from, to: Infinity }), filling));
      found.set(cause, ranges);
    }
  }
  return new Map([...found].map(([cause, ranges]) => [cause, normalize(ranges)]));
}
