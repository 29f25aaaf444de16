// Evaluates rows with a script, as `evaluateFormula` does with a formula.
import { allFit } from "../../../../core-wasm/formula.ts";
import { inCore } from "../../../../core-wasm/host.ts";
import { TextPool } from "../../../../core-wasm/pool.ts";
import { filledColumn, NO_CELLS } from "../../../../core-wasm/samples.ts";
import type { Evaluation } from "../formula/evaluate.ts";
import type { Rows } from "../formula/rows.ts";
import { callScript, cellsToSend, type ScriptPage } from "./calls.ts";

const STATE = "script";

/** The rows that the script runs for, and a result with a fault in each row that it skips for one. */
function runnableRows({ times, variables, allowNulls }: Rows): { positions: number[]; result: Float64Array } {
  const result = filledColumn(times.length, NaN);
  const positions: number[] = [];
  for (let row = 0; row < times.length; row++) {
    if (!allowNulls && variables.some((cells) => Number.isNaN(cells[row]))) continue;
    if (variables.some((cells) => Math.abs(cells[row] as number) === Infinity)) result[row] = Infinity;
    else positions.push(row);
  }
  return { positions, result };
}

async function runFor(page: ScriptPage, { carry }: Rows, [times, ...variables]: Float64Array[], mayStop: boolean) {
  const texts = new TextPool();
  const columns = [times as Float64Array, ...variables.map((cells, i) => cellsToSend(page, i, cells, texts))];
  const [kept] = carry.get(STATE)?.values ?? [];
  const state = kept === undefined ? null : page.pool.textOf(kept);
  const reply = await callScript(page, { columns, texts, state, mayStop });
  const values = Float64Array.of(page.pool.numberOf(reply.header.state as string));
  carry.set(STATE, { times: NO_CELLS, values, isText: true });
  return reply.columns[0] as Float64Array;
}

async function resultOf(page: ScriptPage, rows: Rows, mayStop: boolean): Promise<Float64Array> {
  const given = [rows.times, ...rows.variables];
  if (rows.variables.every((cells) => allFit(cells, "double"))) return inCore(await runFor(page, rows, given, mayStop));
  const { positions, result } = runnableRows(rows);
  if (positions.length === 0) return result;
  const picked = given.map((cells) => Float64Array.from(positions, (row) => cells[row] as number));
  const values = await runFor(page, rows, picked, mayStop);
  for (const [i, row] of positions.entries()) result[row] = values[i] as number;
  return result;
}

export async function evaluateScript(page: ScriptPage, rows: Rows, mayStop: boolean): Promise<Evaluation> {
  return { result: await resultOf(page, rows, mayStop), beforeFirstLoad: NO_CELLS, parts: async () => [] };
}
