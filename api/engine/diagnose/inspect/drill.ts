// A stream's rows as its formula or script sees them.
import { concatenate, type Samples, sortDistinct, timesWithin } from "../../../../core-wasm/samples.ts";
import { gather } from "../../../../core-wasm/windows.ts";
import type { ValueType } from "../../../language/value-types.ts";
import type { Range } from "../../../time/ranges.ts";
import type { Evaluation } from "../../evaluate/formula/evaluate.ts";
import type { Rows } from "../../evaluate/formula/rows.ts";
import type { Page } from "../../evaluate/page.ts";
import type { ScriptLog } from "../../evaluate/scripts/calls.ts";
import { isPointView } from "../../evaluate/scripts/series-mode.ts";
import type { DrillPage } from "./api.ts";
import { evaluateNext, forEachCall, forEachPage, type Replay, warmUp } from "./replay.ts";
import { apiValue, variableType } from "./values.ts";

/** A stream's own past is known only once the formula has run, so it is read from the formula's steps. */
export async function variablesSeen(rows: Rows, evaluation: Evaluation): Promise<Float64Array[]> {
  const columns = [...rows.variables];
  for (const { step, values } of rows.feedback ? await evaluation.parts() : []) {
    if (step.kind === "variable") columns[step.index] = values;
  }
  return columns;
}

function append(values: unknown[], cells: Float64Array, type: ValueType, { pool }: Page): void {
  for (const cell of cells) values.push(apiValue(cell, type, pool));
}

/** Adds up to `limit` rows to `found`. */
type Finder = (replay: Replay, range: Range, limit: number, found: DrillPage, script?: ScriptLog) => Promise<void>;

function appendVariables(found: DrillPage, columns: Float64Array[], page: Page): void {
  for (const [i, variable] of page.column.derivation.variables.entries()) {
    append(found.variables[i]?.values ?? [], columns[i] as Float64Array, variableType(variable), page);
  }
}

function appendResult(found: DrillPage, times: Float64Array, derived: Samples, page: Page): void {
  append(found.result, gather(derived.times, derived.values, times, "own"), page.column.type, page);
  for (const time of times) found.times.push(time);
}

const findRows: Finder = async (replay, range, limit, found, script) => {
  await warmUp(replay, range.from);
  await forEachPage(replay, range, { limit }, async (page, times) => {
    page.observer = {
      script,
      formula: async (rows, evaluation) => appendVariables(found, await variablesSeen(rows, evaluation), page),
    };
    appendResult(found, times, await evaluateNext(replay, page, times), page);
  });
};

/** A series script has a row wherever its output or a variable has a sample. */
const findSamples: Finder = (replay, range, limit, found, script) =>
  forEachCall(replay, range, { script }, (page, derived) => {
    const arePoints = replay.job.views?.map(isPointView) ?? [];
    const sampled = [derived, ...derived.inputs.filter((_, i) => !arePoints[i])].map(({ times }) => times);
    const times = timesWithin(sortDistinct(concatenate(sampled)), page.range).subarray(0, limit - found.times.length);
    const seen = derived.inputs.map((input, i) =>
      gather(input.times, input.values, times, arePoints[i] ? "ownOrEarlier" : "own"),
    );
    appendVariables(found, seen, page);
    appendResult(found, times, derived, page);
    return found.times.length < limit;
  });

export const noRows = ({ job }: Replay): DrillPage => ({
  times: [],
  result: [],
  variables: job.page.column.derivation.variables.map(({ name }) => ({ name, values: [] })),
  next: null,
});

export async function drill(replay: Replay, range: Range, first: number, script?: ScriptLog): Promise<DrillPage> {
  const found = noRows(replay);
  // The row after the last tells where the next page begins.
  await (replay.job.views ? findSamples : findRows)(replay, range, first + 1, found, script);
  return {
    times: found.times.slice(0, first),
    result: found.result.slice(0, first),
    variables: found.variables.map(({ name, values }) => ({ name, values: values.slice(0, first) })),
    next: found.times[first] ?? null,
  };
}
