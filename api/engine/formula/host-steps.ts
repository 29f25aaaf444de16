// The operations that run in TypeScript. Each gets whole, finished operands, and leaves them unchanged.
import type { Operand } from "../../../core-wasm/formula.ts";
import type { FormulaType, HostOp, Literals } from "../../language/formula/formula.ts";
import { JSON_STEPS } from "./json.ts";
import { lookup } from "./lookup.ts";
import type { Rows } from "./rows.ts";
import { sum } from "./sum.ts";
import { TEXT_STEPS } from "./text.ts";
import { TIME_STEPS } from "./time.ts";

export interface Call extends Literals {
  type: FormulaType;
  operandTypes: FormulaType[];
  /** Gets the times of the rows that looked a key up before its map's first load. */
  beforeFirstLoad: number[];
}

export type HostStep = (operands: Operand[], rows: Rows, call: Call) => Operand | Promise<Operand>;

export const HOST_STEPS: Record<HostOp, HostStep> = { ...TEXT_STEPS, ...TIME_STEPS, ...JSON_STEPS, lookup, sum };

export function isHostOp(op: string): op is HostOp {
  return Object.hasOwn(HOST_STEPS, op);
}
