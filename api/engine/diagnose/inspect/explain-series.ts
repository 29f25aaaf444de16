// Opens one sample of a series script: the window that each variable gave its page, and what each held at that time.
import { exclusively, inCore } from "../../../../core-wasm/host.ts";
import { lowerBound } from "../../../../core-wasm/samples.ts";
import { gridOf, INSTANTS } from "../../../time/grid.ts";
import type { Range } from "../../../time/ranges.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { freshPage } from "../../evaluate/pages.ts";
import { isPointView } from "../../evaluate/scripts/series-mode.ts";
import { pagingOf, type View } from "../../evaluate/scripts/views.ts";
import type { ExplainedVariable, Explanation } from "./api.ts";
import { explainRow, rowHolding } from "./explain.ts";
import { sentence, whyScriptGaveNone } from "./gaps.ts";
import { forEachCall, type Replay } from "./replay.ts";
import { apiValue } from "./values.ts";

async function explainView(
  replay: Replay,
  view: View,
  page: Range,
  at: number,
  members: number,
): Promise<ExplainedVariable> {
  const own: Replay = { ...replay, job: { ...replay.job, ...view } };
  const { lookBackMs, lookAheadMs } = pagingOf(replay.job.page);
  const window = isPointView(view) ? null : { from: page.from - lookBackMs, to: page.to + lookAheadMs };
  const held = window ? await rowHolding(own, at) : page.from;
  const time = held !== null && held >= (window?.from ?? held) ? held : view.page.grid.startOf(at);
  const row = freshPage(replay.context, view.page, { from: time, to: view.page.grid.endOf(time) });
  const { variables } = await exclusively(() => explainRow(own, row, inCore([time]), members));
  return { ...(variables[0] as ExplainedVariable), window };
}

export async function explainSeries(replay: Replay, at: number, members: number): Promise<Explanation> {
  const { page: base, views } = replay.job;
  const grid = gridOf(pagingOf(base).page, base.zone);
  const range = { from: grid.startOf(base.grid.startOf(at)), to: grid.endOf(base.grid.startOf(at)) };
  const gap = `The page of ${writeStamp(range.from)} is not run: no input has a sample in it.`;
  const found: Explanation = { time: null, end: null, value: null, gap, variables: [], lookups: [], parts: [] };
  await forEachCall(replay, range, undefined, (page, { times, values, inputs }) => {
    if (inputs.every((input) => lowerBound(input.times, range.from) === lowerBound(input.times, range.to)))
      return false;
    const index = lowerBound(times, at + 1) - 1;
    const time = times[index];
    const isRow = time !== undefined && (page.grid === INSTANTS || time === page.grid.startOf(at));
    found.time = isRow ? time : page.grid.startOf(at);
    found.end = page.grid === INSTANTS ? null : page.grid.endOf(at);
    found.value = isRow ? apiValue(values[index] as number, page.column.type, page.pool) : null;
    const faults = page.faults.filter((fault) => fault.times.includes(found.time as number));
    found.gap = isRow ? null : sentence(whyScriptGaveNone({ ...page, faults }, []));
    return false;
  });
  if (found.time === null) return found;
  for (const view of views ?? []) found.variables.push(await explainView(replay, view, range, found.time, members));
  return found;
}
