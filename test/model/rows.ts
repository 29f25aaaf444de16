// How far a stream is calculated, and which rows it has.
import { type Grid, intervalsThrough } from "./cycles.ts";
import type { Derivation, DerivedColumn } from "./definitions.ts";
import type { Input, Reach, Target } from "./inputs.ts";
import { isLinkedAt, memberChanges } from "./links.ts";
import type { Feed } from "./pieces.ts";
import { overlaps } from "./spans.ts";
import type { Store } from "./store.ts";
import { intervalRow, type Row, regularRow } from "./variable.ts";

export const upTo = (reach: Reach) => reach.last + Number(reach.isEnd);

const nearestFirst = (reaches: (Reach | undefined)[]) =>
  reaches.filter((reach) => reach !== undefined).sort((a, b) => a.last - b.last || upTo(a) - upTo(b));

const isOrdinary = (input: Input) => input.role === "ordinary";

const isStillLinked = (target: Target) => target.spans.some(({ to }) => to === Infinity);

const cutAt = (reach: Reach, linkEnd: number) => nearestFirst([reach, { last: linkEnd - 1, isEnd: true }])[0];

const targetReach = ({ reach, spans }: Target) => reach && cutAt(reach, Math.max(...spans.map(({ to }) => to)));

/** Where links loop across different times, streams must not keep up each other's reach. */
export function reachWhileLinked({ reach, spans }: Target): Reach | undefined {
  const link = reach && spans.findLast(({ from }) => from <= reach.last);
  return reach && link && cutAt(reach, link.to);
}

function inputReach(input: Input, grid: Grid | undefined): Reach | undefined {
  const changes = !grid && input.fill ? memberChanges(input.targets) : [];
  return nearestFirst([...input.targets.map(targetReach), ...changes.map((last) => ({ last, isEnd: false }))]).at(-1);
}

/** A kicker does, and so does a point that reads only points. */
const followsClock = ({ untilNow }: Derivation, inputs: Input[]) =>
  untilNow || inputs.every(({ input }) => input.kind === "POINT");

export function progressOf(store: Store, derivation: Derivation, inputs: Input[], grid: Grid | undefined) {
  if (followsClock(derivation, inputs)) return { reach: { last: store.now, isEnd: false }, isWaiting: false };
  const ordinary = inputs.filter(isOrdinary);
  const isAwaited = (input: Input) => !input.fill && input.default === undefined && input.targets.some(isStillLinked);
  const awaited = derivation.arrival === "ANY_ARRIVE" ? [] : ordinary.filter(isAwaited);
  const reachesOf = (some: Input[]) => nearestFirst(some.map((input) => inputReach(input, grid)));
  if (awaited.length === 0) return { reach: reachesOf(ordinary).at(-1), isWaiting: false };

  const reaches = reachesOf(awaited);
  if (reaches.length < awaited.length) return { reach: undefined, isWaiting: true };
  const distinct = new Set(reaches.map((reach) => (grid ? reach.last : upTo(reach))));
  return { reach: reaches[0], isWaiting: distinct.size > 1 };
}

/** Infinite for a target that never starts. */
const startOf = ({ first = Infinity, spans }: Target) =>
  Math.min(...spans.filter(({ to }) => first < to).map(({ from }) => Math.max(from, first)));

/** The times at which a variable gives a regular output a row. */
export function rowTimes({ targets, windows, splits, fill }: Feed): number[] {
  const sampled = targets.flatMap((target) =>
    target.pieces.flatMap((piece) => {
      if (!windows) return isLinkedAt(target, piece.from) ? [piece.from] : [];
      return intervalsThrough(windows, piece.from, piece.to - 1)
        .filter(({ from, to }) => {
          const part = { from: Math.max(from, piece.from), to: Math.min(to, piece.to) };
          return splits ? target.spans.some((span) => overlaps(span, part)) : isLinkedAt(target, to);
        })
        .map(({ to }) => to);
    }),
  );
  return fill ? [...sampled, ...memberChanges(targets)] : sampled;
}

export function rowsOf(
  store: Store,
  column: DerivedColumn,
  feeds: Feed[],
  grid: Grid | undefined,
  reach: Reach,
): Row[] {
  const { effective, formula } = column.derivation;
  const ordinary = feeds.filter(isOrdinary);
  if (grid && ordinary.length === 0) {
    return intervalsThrough(grid, effective ?? Number(store.savedAt.get(column)), reach.last).map(intervalRow);
  }
  const start = Math.min(...ordinary.flatMap((feed) => feed.targets.map(startOf)));
  if (start === Infinity) return [];
  const isEffective = (row: Row) => row.time >= (effective ?? -Infinity);
  if (grid) return intervalsThrough(grid, start, reach.last).map(intervalRow).filter(isEffective);

  const loads = store.loads.filter(({ map }) => map === formula.map).map(({ time }) => time);
  return [...new Set([...ordinary.flatMap(rowTimes), ...loads])]
    .filter((time) => start <= time && time <= upTo(reach))
    .sort((a, b) => a - b)
    .map(regularRow)
    .filter(isEffective);
}
