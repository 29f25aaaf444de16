// The operations that run in TypeScript. Each gets whole, finished operands, and leaves them unchanged.
import type { Operand } from "../../../core-wasm/formula.ts";
import { newColumn } from "../../../core-wasm/host.ts";
import type { TextPool } from "../../../core-wasm/pool.ts";
import type { FormulaType, HostOp, Literals } from "../../language/formula/formula.ts";
import type { Rows } from "./rows.ts";

export interface Call extends Literals {
  type: FormulaType;
  operandTypes: FormulaType[];
  /** Gets the times of the rows that looked a key up before its map's first load. */
  beforeFirstLoad: number[];
}

export type HostStep = (operands: Operand[], rows: Rows, call: Call) => Operand | Promise<Operand>;

const valueAt = (operand: Operand, row: number) => (typeof operand === "number" ? operand : (operand[row] as number));

/** Spreads nulls and faults as the kernels do. Text tends to repeat, so a run of equal rows is computed once. */
function ofTwoTexts(compute: (left: string, right: string, pool: TextPool) => number): HostStep {
  return ([left = Number.NaN, right = Number.NaN], { times, pool }) => {
    const resultOf = (a: number, b: number) => {
      if (Math.abs(a) === Infinity || Math.abs(b) === Infinity) return Infinity;
      return Number.isNaN(a + b) ? Number.NaN : compute(pool.textOf(a), pool.textOf(b), pool);
    };
    if (typeof left === "number" && typeof right === "number") return resultOf(left, right);
    const output = newColumn(times.length);
    for (let row = 0; row < output.length; row++) {
      const a = valueAt(left, row);
      const b = valueAt(right, row);
      const repeats = row > 0 && a === valueAt(left, row - 1) && b === valueAt(right, row - 1);
      output[row] = repeats ? valueAt(output, row - 1) : resultOf(a, b);
    }
    return output;
  };
}

export const HOST_STEPS: Record<HostOp, HostStep> = {
  sampleTime: (_, rows) => rows.times,
  sampleEnd: (_, rows) => rows.ends(),
  join: ofTwoTexts((left, right, pool) => pool.numberOf(left + right)),
  textLess: ofTwoTexts((left, right) => Number(left < right)),
  textLessOrEqual: ofTwoTexts((left, right) => Number(left <= right)),
  textGreater: ofTwoTexts((left, right) => Number(left > right)),
  textGreaterOrEqual: ofTwoTexts((left, right) => Number(left >= right)),
};

export function isHostOp(op: string): op is HostOp {
  return Object.hasOwn(HOST_STEPS, op);
}
