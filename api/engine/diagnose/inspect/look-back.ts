// Runs a series script again with a longer LOOK_BACK. Rows that then differ depend on where the pages begin.
import { isDeepStrictEqual } from "node:util";
import { Duration } from "luxon";
import type { Paging, Script } from "../../../language/definitions.ts";
import { meanLengthMs } from "../../../time/cycles.ts";
import { gridOf } from "../../../time/grid.ts";
import type { Range } from "../../../time/ranges.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { ScriptError } from "../../evaluate/scripts/calls.ts";
import { isPointView } from "../../evaluate/scripts/series-mode.ts";
import { pagingOf } from "../../evaluate/scripts/views.ts";
import type { DrillPage } from "./api.ts";
import { drill } from "./drill.ts";
import type { Replay } from "./replay.ts";

const HOUR_MS = 3_600_000;

/** A rolling mean's last digits depend on where its running sum began. This share of the largest value is such noise. */
const NOISE = 1e-9;

/** Twice as long, and then a page longer or, where samples lie further apart than that, their widest gap. */
function longerLookBackMs({ page, lookBackMs }: Paging, { times, variables }: DrillPage): number {
  let widestMs = meanLengthMs(page);
  for (const { values } of variables) {
    const sampled = times.filter((_, i) => values[i] !== null);
    for (const [i, time] of sampled.entries()) widestMs = Math.max(widestMs, time - (sampled[i - 1] ?? time));
  }
  return 2 * lookBackMs + (widestMs > HOUR_MS ? Math.ceil(widestMs / HOUR_MS) * HOUR_MS : widestMs);
}

function withLookBack(replay: Replay, lookBackMs: number): Replay {
  const { job } = replay;
  const { column } = job.page;
  const script: Script = { ...(column.derivation.script as Script), series: { ...pagingOf(job.page), lookBackMs } };
  const longer = { ...column, derivation: { ...column.derivation, script } };
  script.outputs = script.outputs.map((output) => (output === column ? longer : output));
  // Its rows are not shown, so they take none of the request's room.
  const context = { ...replay.context, taken: undefined };
  return { ...replay, context, job: { ...job, page: { ...job.page, column: longer } } };
}

/** The rows in which two columns of values differ, in order of time. A row that one lacks is a gap in it. */
function differences([a, b]: [DrillPage, DrillPage], valuesOf: (rows: DrillPage) => unknown[]) {
  const byTime = (rows: DrillPage) => new Map(valuesOf(rows).map((value, i) => [rows.times[i] as number, value]));
  const [ofA, ofB] = [byTime(a), byTime(b)];
  return [...new Set([...a.times, ...b.times])]
    .sort((x, y) => x - y)
    .map((time) => ({ time, first: ofA.get(time) ?? null, second: ofB.get(time) ?? null }))
    .filter(({ first, second }) => !isDeepStrictEqual(first, second));
}

/** The two runs of a slow script may see different inputs. Only the pages before the first such input are comparable. */
function comparableUpTo({ job }: Replay, runs: [DrillPage, DrillPage]): number {
  const { page, lookAheadMs } = pagingOf(job.page);
  const end = Math.min(...runs.map(({ next }) => next ?? Infinity));
  const changedAt = Math.min(
    ...(job.views ?? []).map((view, i) =>
      isPointView(view)
        ? Infinity
        : (differences(runs, ({ variables }) => variables[i]?.values ?? [])[0]?.time ?? Infinity),
    ),
  );
  return changedAt < end ? gridOf(page, job.page.zone).startOf(changedAt - lookAheadMs) : end;
}

const shown = (value: unknown) => (value === null ? "a gap" : JSON.stringify(value).slice(0, 40));

/** `rows` are those that the script gives in the range as it is defined. */
export async function lookBackWarnings(replay: Replay, range: Range, rows: DrillPage): Promise<string[]> {
  if (!replay.job.views || rows.times.length === 0) return [];
  const lookBackMs = longerLookBackMs(pagingOf(replay.job.page), rows);
  const tried = `With LOOK_BACK '${Duration.fromMillis(lookBackMs).shiftTo("hours", "minutes", "seconds").toISO()}'`;
  const covered = { from: range.from, to: rows.next ?? range.to };
  const longer = await drill(withLookBack(replay, lookBackMs), covered, rows.times.length).catch((error) =>
    error instanceof ScriptError ? error : Promise.reject(error),
  );
  if (longer instanceof ScriptError) return [`${tried}, to see whether its rows depend on that, ${longer.message}`];

  const largest = rows.result.reduce<number>(
    (most, value) => (typeof value === "number" ? Math.max(most, Math.abs(value)) : most),
    0,
  );
  const end = comparableUpTo(replay, [rows, longer]);
  const differing = differences([rows, longer], ({ result }) => result).filter(
    ({ time, first, second }) =>
      time < end &&
      !(typeof first === "number" && typeof second === "number" && Math.abs(first - second) <= NOISE * largest),
  );
  const [example] = differing;
  if (!example) return [];
  const which = differing.length === 1 ? "1 row differs" : `${differing.length} rows differ`;
  return [
    `${tried}, ${which}: at ${writeStamp(example.time)}, \`${replay.job.page.column.name}\` is ${shown(example.second)} and not ${shown(example.first)}. ` +
      "Each page starts afresh, so lengthen LOOK_BACK if the script needs earlier samples, or use row mode if it needs all of them.",
  ];
}
