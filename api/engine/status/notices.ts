// What went wrong in a stream's rows, one notice for each cause.
import { type Head, loadHeads } from "../../../db/heads.ts";
import { gridIfKnown } from "../../time/grid.ts";
import { isTime } from "../../time/instants.ts";
import { hull, NO_TIME } from "../../time/ranges.ts";
import type { Stream } from "../api.ts";
import type { Context } from "../context.ts";
import { CAUSES, type Cause, faultColumn } from "../derive/faults.ts";
import { type Progress, progressOf } from "../derive/progress.ts";
import { groupBy } from "../groups.ts";
import type { Notice } from "./api.ts";
import { keyOf } from "./batches.ts";

export const MESSAGES: Record<Cause, string> = {
  severalMembers:
    "a variable with no FAN has several members, so the row is a gap; give it a FAN, or end all links but one",
  notFinite:
    "a division by zero, a result that is not finite or a LONG beyond 2^53 makes the row a gap; correct the input, or guard the formula with `if`",
  misfit:
    "the result does not fit the column's type, MIN, MAX or VALUES, so the row is a gap; round or clamp it, or widen the column",
  unpromoted: "an input sample has an earlier type that does not promote, so it counts as a gap; write it again",
  counterGlitch:
    "a counter spiked or dipped and came back, so the reading was ignored; delete or correct it, or say RESTARTS if the counter began again",
  counterCorrection: "a counter fell a little, which counts as a negative step; correct the reading if it is wrong",
  beforeFirstLoad: "`lookup` gave null before its map's first load; load the map with an earlier `effectiveAt`",
  counterExchange:
    "a counter jumped as if its meter had been exchanged, so the step counts as 0; correct the reading if it is wrong, or give the new meter a component of its own",
  sharedInterval:
    "a link changes inside an input's interval, so its total was shared by time, as an estimate; accept that with SPREAD, or give it whole to the last holder with NO_SPREAD",
};

export const positionOf = ({ cause }: Notice): number => (cause === "failed" ? 0 : CAUSES.indexOf(cause) + 1);

const timeOrNull = (time: number) => (isTime(time) ? time : null);

function failureOf(stream: Stream, { error, retry, strikes }: Progress): Notice[] {
  if (error === undefined) return [];
  const { from, to } = (retry ?? []).reduce(hull, NO_TIME);
  return [
    { stream, cause: "failed", message: error, count: strikes?.count ?? 1, from: timeOrNull(from), to: timeOrNull(to) },
  ];
}

export async function notices({ tx }: Context, streams: readonly Stream[]): Promise<Notice[][]> {
  const progresses = (await loadHeads(tx, streams.map(keyOf))).map(progressOf);
  const faults = streams.flatMap((stream, index) =>
    CAUSES.filter((cause) => progresses[index]?.faults?.includes(cause)).map((cause) => ({ stream, index, cause })),
  );
  const heads = await loadHeads(
    tx,
    faults.map(({ stream, cause }) => ({
      component: stream.component.key,
      column: faultColumn(stream.column.id, cause),
    })),
  );
  const standing = faults
    .map((fault, i) => ({ ...fault, head: heads[i] as Head }))
    .filter(({ head }) => head.count > 0);
  const byStream = groupBy(standing, ({ index }) => index);
  return streams.map((stream, i) => {
    const grid = gridIfKnown(stream.column.cycle, stream.component.zone);
    const ofRows = (byStream.get(i) ?? []).map(
      ({ cause, head: { count, first, last } }): Notice => ({
        stream,
        cause,
        message: MESSAGES[cause],
        count,
        from: first,
        to: grid.endOf(last),
      }),
    );
    return [...failureOf(stream, progresses[i] ?? {}), ...ofRows];
  });
}
