// Runs a history step from the carry, and puts back what later rows need.
import { asColumn, type Operand } from "../../../../core-wasm/formula.ts";
import { startsOf } from "../../../../core-wasm/grid.ts";
import { follower, roller, summer, type Track, type Tracker } from "../../../../core-wasm/history.ts";
import { inCore } from "../../../../core-wasm/host.ts";
import { NO_CELLS, type Samples } from "../../../../core-wasm/samples.ts";
import type { Step } from "../../../language/formula/formula.ts";
import { gridOf } from "../../../time/grid.ts";
import { recall, remember } from "./carry.ts";
import type { Rows } from "./rows.ts";

type HistoryStep = Extract<Step, { kind: "history" }>;

export interface HistoryRun {
  advance: Tracker["advance"];
  /** Updates the carry, once every row has been advanced over. */
  finish(): void;
}

function trackerOf(step: HistoryStep, track: Track, earlier: Samples, alpha: number, zone: string): Tracker {
  const { op, durationMs, cycle } = step;
  if (durationMs) return roller(op, track, earlier, durationMs);
  if (op !== "runningSum") return follower(op, track, earlier, alpha);
  return summer({ ...track, times: cycle ? startsOf(track.times, gridOf(cycle, zone)) : NO_CELLS }, earlier);
}

/** `values` has the columns of the steps up to this one, whose own is written. */
export function startHistory(step: HistoryStep, position: number, values: Operand[], rows: Rows): HistoryRun {
  const { times, carry, zone } = rows;
  const [x, alpha = 0] = step.inputs.map((input) => values[input]) as [Operand, number?];
  const track = { times: inCore(times), x: asColumn(x, times.length), output: values[position] as Float64Array };
  const key = String(position);
  const { advance, finish } = trackerOf(step, track, recall(carry, key), alpha, zone);
  return {
    advance,
    finish: () => {
      if (times.length === 0) return;
      const kept = finish();
      if (kept.values.length === 0) carry.delete(key);
      else remember(carry, key, kept, step.type === "text");
    },
  };
}

export function runHistory(step: HistoryStep, position: number, values: Operand[], rows: Rows): void {
  const { advance, finish } = startHistory(step, position, values, rows);
  advance(0, rows.times.length);
  finish();
}
