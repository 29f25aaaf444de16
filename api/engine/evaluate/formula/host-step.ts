import type { Operand } from "../../../../core-wasm/formula.ts";
import type { FormulaType, Literals } from "../../../language/formula/formula.ts";
import type { Rows } from "./rows.ts";

export interface Call extends Literals {
  type: FormulaType;
  operandTypes: FormulaType[];
  /** Gets the times of the rows that looked a key up before its map's first load. */
  beforeFirstLoad: number[];
}

export type HostStep = (operands: Operand[], rows: Rows, call: Call) => Operand | Promise<Operand>;
