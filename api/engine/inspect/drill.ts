// A stream's rows as its formula sees them.
import { gather } from "../../../core-wasm/windows.ts";
import type { ValueType } from "../../language/definitions.ts";
import type { Range } from "../../time/ranges.ts";
import type { Evaluation } from "../formula/evaluate.ts";
import type { Rows } from "../formula/rows.ts";
import type { DrillPage } from "./api.ts";
import { evaluateNext, forEachPage, type Replay, warmUp } from "./replay.ts";
import { apiValue, variableType } from "./values.ts";

/** A stream's own past is known only once the formula has run, so it is read from the formula's steps. */
export async function variablesSeen(rows: Rows, evaluation: Evaluation): Promise<Float64Array[]> {
  const columns = [...rows.variables];
  for (const { step, values } of rows.feedback ? await evaluation.parts() : []) {
    if (step.kind === "variable") columns[step.index] = values;
  }
  return columns;
}

export async function drill(replay: Replay, range: Range, first: number): Promise<DrillPage> {
  const { type, derivation } = replay.job.page.column;
  const times: number[] = [];
  const result: unknown[] = [];
  const variables = derivation.variables.map((variable) => ({ variable, values: [] as unknown[] }));
  await warmUp(replay, range.from);
  // The row after the last tells where the next page begins.
  await forEachPage(replay, range, { limit: first + 1 }, async (page, rowTimes) => {
    function append(values: unknown[], cells: Float64Array, cellType: ValueType): void {
      for (const cell of cells) values.push(apiValue(cell, cellType, page.pool));
    }
    page.observer = {
      async formula(rows, evaluation) {
        const seen = await variablesSeen(rows, evaluation);
        for (const [i, { variable, values }] of variables.entries()) {
          append(values, seen[i] as Float64Array, variableType(variable));
        }
      },
    };
    const derived = await evaluateNext(replay, page, rowTimes);
    append(result, gather(derived.times, derived.values, rowTimes, "own"), type);
    for (const time of rowTimes) times.push(time);
  });
  return {
    times: times.slice(0, first),
    result: result.slice(0, first),
    variables: variables.map(({ variable, values }) => ({ name: variable.name, values: values.slice(0, first) })),
    next: times[first] ?? null,
  };
}
