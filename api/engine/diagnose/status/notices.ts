// What went wrong in a stream's rows or samples, one notice for each cause.
import type { Head } from "../../../../db/queries/heads.ts";
import { groupBy } from "../../../groups.ts";
import type { Catalog, Column } from "../../../language/definitions.ts";
import { gridIfKnown } from "../../../time/grid.ts";
import { isTime } from "../../../time/instants.ts";
import { hull, NO_TIME } from "../../../time/ranges.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { routedIn } from "../../invalidate/left-out/routes.ts";
import type { Context } from "../../model/context.ts";
import { CAUSES, type Cause, faultColumn } from "../../model/faults.ts";
import { keyOf } from "../../model/names.ts";
import type { Stream } from "../../model/nouns.ts";
import { progressOf } from "../../model/progress.ts";
import { loadHeads } from "../../storage/heads.ts";
import { canStray, farSamplesOf } from "../../storage/strays.ts";
import type { Notice, NoticeCause } from "./api.ts";
import { MESSAGES } from "./messages.ts";

/** In the order of a stream's notices. */
export const NOTICE_CAUSES: readonly NoticeCause[] = ["failed", ...CAUSES, "stray"];

export const positionOf = ({ cause }: Notice): number => NOTICE_CAUSES.indexOf(cause);

export const causesOfLeftOut = (catalog: Catalog, { id }: Column): Cause[] =>
  routedIn(catalog).find(({ column }) => column.id === id)?.causes ?? [];

/** The causes for which a stream may have a hidden one, in order. */
export function hiddenCauses(catalog: Catalog, column: Column, head: Head): Cause[] {
  const ofRows = column.derivation ? progressOf(head).faults : [];
  const possible = [...(ofRows ?? []), ...causesOfLeftOut(catalog, column)];
  return CAUSES.filter((cause) => possible.includes(cause));
}

/** A link is marked too, since it may cease to be one, but its moves are years apart by their nature. */
export const isNamedForStrays = (column: Column): boolean => canStray(column) && !column.references;

const timeOrNull = (time: number) => (isTime(time) ? time : null);

const gridOf = ({ column, component }: Stream) => gridIfKnown(column.cycle, component.zone);

function failureOf(stream: Stream, head: Head): Notice[] {
  const { error, retry, strikes } = stream.column.derivation ? progressOf(head) : {};
  if (error === undefined) return [];
  const { from, to } = (retry ?? []).reduce(hull, NO_TIME);
  return [
    { stream, cause: "failed", message: error, count: strikes?.count ?? 1, from: timeOrNull(from), to: timeOrNull(to) },
  ];
}

function straysOf(stream: Stream, head: Head): Notice[] {
  const far = isNamedForStrays(stream.column) ? farSamplesOf(head).filter(({ isStray }) => isStray) : [];
  const [first, last] = [far[0], far.at(-1)];
  if (!first || !last) return [];
  const facts = far.map(({ end, time, neighbour }) => {
    const side = end === "first" ? "before the next" : "after the one before";
    return `its ${end} sample, at ${writeStamp(time)}, lies over a year ${side}, at ${writeStamp(neighbour)}`;
  });
  const message = `${facts.join(", and ")}; that stretches all that is derived from it, so delete it if its clock was wrong, or else write a sample near it`;
  return [
    { stream, cause: "stray", message, count: far.length, from: first.time, to: gridOf(stream).endOf(last.time) },
  ];
}

/** With messages that speak only of their causes. */
export async function plainNotices({ tx, catalog }: Context, streams: readonly Stream[]): Promise<Notice[][]> {
  const own = await loadHeads(tx, streams.map(keyOf));
  const faults = streams.flatMap((stream, index) =>
    hiddenCauses(catalog, stream.column, own[index] as Head).map((cause) => ({ stream, index, cause })),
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
    const hidden = (byStream.get(i) ?? []).map(
      ({ cause, head: { count, first, last } }): Notice => ({
        stream,
        cause,
        message: MESSAGES[cause],
        count,
        from: first,
        to: gridOf(stream).endOf(last),
      }),
    );
    return [...failureOf(stream, own[i] as Head), ...hidden, ...straysOf(stream, own[i] as Head)];
  });
}
