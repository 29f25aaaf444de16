// Marks a written stream whose first or last sample lies over a year from the next one. That is usually a wrong clock,
// and it stretches every stream that is derived from it. The mark is kept in the head, so a write knows of it for free.
import { HEAD } from "../../../core-wasm/heads.ts";
import { componentsWithSamples, type Head } from "../../../db/queries/heads.ts";
import { STRAY, withFarEnds } from "../../../db/queries/notices.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import type { Column } from "../../language/definitions.ts";
import { DAY_MS, meanLengthMs } from "../../time/cycles.ts";
import { isEmpty } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { Damage } from "./damage.ts";
import { loadHeads, saveHeads } from "./heads.ts";
import { timeBefore, timeFrom } from "./neighbours.ts";
import { Prefetcher } from "./prefetcher.ts";
import { StreamReader } from "./reader.ts";
import type { Edit, Rewrite } from "./rewrite.ts";

/** A leap year, and a day for a change of zone or of the clocks. */
const YEAR_MS = 367 * DAY_MS;
/** A stream that changes seldom, as a price does, may rest for this many of its spacings, of up to a year each. */
const SPACINGS_OF_REST = 12;
/** Two samples show no spacing, so they may lie this far apart. */
const REST_OF_TWO_MS = 5 * YEAR_MS;

const STREAMS_PER_PAGE = 2048;

/** An outermost sample that lies over a year from its neighbour. */
export interface FarSample {
  end: "first" | "last";
  time: number;
  neighbour: number;
  isStray: boolean;
}

export const farSamplesOf = ({ progress }: Head): FarSample[] => (progress === null ? [] : JSON.parse(progress));

/** A point's changes are years apart by its nature. */
export const canStray = ({ kind, derivation }: Column): boolean => kind !== "POINT" && !derivation;

/** Whether an edit can have made a far sample or changed one. It says no to nearly every write without reading. */
export function mayMoveFarSamples({ old, head, lostEdge }: Rewrite, { times, cleared, removes }: Edit): boolean {
  const isMarked = old.progress !== null;
  if (!isMarked && !lostEdge && head.last - head.first <= YEAR_MS) return false;
  if (removes || !isEmpty(cleared)) return true;
  const next = Math.min(times[1] ?? Infinity, old.first);
  const previous = Math.max(times.at(-2) ?? -Infinity, old.last);
  // An old sample stays an outermost one only if the edit lies to one side of it, and then its neighbour may be new.
  const firstMayBeFar = head.first < old.first ? next - head.first > YEAR_MS : old.count < 2;
  const lastMayBeFar = head.last > old.last ? head.last - previous > YEAR_MS : old.count < 2;
  if (firstMayBeFar || lastMayBeFar) return true;
  if (!isMarked) return false;
  const isAppend = (times[0] as number) > old.last && old.count > 2;
  return !isAppend || farSamplesOf(old).some(({ end }) => end === "last");
}

/**
 * The same question for a head in a table, whose cells begin at `at`, before samples from `from` to `last` are added to
 * it. True only if the answer is surely no.
 */
export function leavesFarSamplesAlone(cells: Float64Array, at: number, from: number, last: number): boolean {
  if (cells[at + HEAD.hasNotes]) return false;
  const [oldFirst, oldLast] = [cells[at + HEAD.first] as number, cells[at + HEAD.last] as number];
  if (Math.max(oldLast, last) - Math.min(oldFirst, from) <= YEAR_MS) return true;
  return (cells[at + HEAD.count] as number) > 1 && from >= oldFirst && last - oldLast <= YEAR_MS;
}

async function farSampleAt(column: Column, reader: StreamReader, end: FarSample["end"]): Promise<FarSample[]> {
  const inward = (time: number) => (end === "first" ? timeFrom(reader, time + 1) : timeBefore(reader, time));
  const time = reader.head[end];
  const neighbour = await inward(time);
  const gapMs = Math.abs(neighbour - time);
  const cycleMs = column.cycle && meanLengthMs(column.cycle);
  if (gapMs <= Math.max(YEAR_MS, 1.1 * (cycleMs ?? 0))) return [];
  const spacingMs = cycleMs ?? Math.abs((await inward(neighbour)) - neighbour);
  const restMs = spacingMs === Infinity ? REST_OF_TWO_MS : SPACINGS_OF_REST * Math.min(spacingMs, YEAR_MS);
  return [{ end, time, neighbour, isStray: gapMs > restMs }];
}

async function farSamplesIn(column: Column, reader: StreamReader): Promise<FarSample[]> {
  if (reader.head.count < 2) return [];
  try {
    return [...(await farSampleAt(column, reader, "first")), ...(await farSampleAt(column, reader, "last"))];
  } catch (error) {
    // Reading reports a damaged chunk. It must not refuse a write that does not touch it.
    if (error instanceof Damage) return farSamplesOf(reader.head);
    throw error;
  }
}

/** Brings the marks of stored streams up to date. */
export async function markStrays(context: Context, streams: readonly StreamKey[]): Promise<void> {
  const prefetcher = new Prefetcher(context);
  const reads = (await loadHeads(context.tx, streams)).map((head) => {
    const reader = new StreamReader(context, head);
    const ends = head.count > 1 ? [head.first + 1, head.last] : [];
    return { reader, batch: Math.max(-1, ...ends.map((from) => prefetcher.add(reader, { from, to: from + 1 }))) };
  });
  const changed: Head[] = [];
  for (const { reader, batch } of reads) {
    await prefetcher.ready(batch);
    const { head } = reader;
    const far = await farSamplesIn(context.catalog.columns.get(head.column) as Column, reader);
    const progress = far.length > 0 ? JSON.stringify(far) : null;
    const state = far.some(({ isStray }) => isStray) ? STRAY : null;
    if (progress !== head.progress) changed.push({ ...head, progress, state });
  }
  await saveHeads(context.tx, changed);
}

/** For samples that were stored before there were marks. */
export async function markAllStrays(context: Context): Promise<void> {
  const { tx, catalog } = context;
  for (const { id, template } of [...catalog.columns.values()].filter(canStray)) {
    const holders = await componentsWithSamples(tx, template.id, id);
    for (let start = 0; start < holders.length; start += STREAMS_PER_PAGE) {
      const page = holders.slice(start, start + STREAMS_PER_PAGE).map(({ key }) => ({ component: key, column: id }));
      const long = (await loadHeads(tx, page)).filter(({ first, last }) => last - first > YEAR_MS);
      await markStrays(context, await withFarEnds(tx, long, YEAR_MS));
    }
  }
}
