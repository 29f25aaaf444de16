// The parts of a formula while it is compiled.
import type { FormulaScope, FormulaType, Step } from "./formula.ts";
import type { Operator } from "./operators.ts";

export interface Span {
  from: number;
  to: number;
}

/** A formula being compiled. */
export interface Draft {
  text: string;
  scope: FormulaScope;
  steps: Step[];
}

/** A part of the formula, with its brackets, and the position of the step that gives its value. */
export interface Expression extends Span {
  step: number;
  type: FormulaType;
  /** Set while its type waits for its context, as a `lookup`'s does. Until then `type` is "null". */
  open?: OpenType;
}

export interface OpenType {
  /** The operands that will take the same type. */
  operands: Expression[];
  /** The step's operation for each type that it can take, if that depends on the type. */
  ops?: Operator["ops"];
}
