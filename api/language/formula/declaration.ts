// How a function is declared.
import type { FormulaType, HistoryOp, HostOp, KernelOp, Literals } from "./formula.ts";

/** The `any` parameters of one call share a type, which is the type of an `any` result. */
export type DeclaredType = Exclude<FormulaType, "null"> | "any";

export interface Parameter {
  name: string;
  type: DeclaredType;
  /** Other types that it takes. */
  also?: FormulaType[];
  /** Makes the parameter optional. */
  default?: number;
  /** It may be left out, and then the step has no input for it. */
  optional?: true;
  /** It must be quoted text, which is resolved on save into this member of the step. */
  literal?: keyof Literals;
  /** It must be written as a number above 0 and at most 1. */
  isWeight?: true;
  /** Says what is wrong with an argument that is quoted text, if anything is. */
  flawIn?: (text: string) => string | null;
}

export interface FormulaFunction {
  name: string;
  family: "Logic" | "Numbers" | "Trigonometry" | "Text" | "Time" | "JSON" | "Reference data" | "History";
  parameters: Parameter[];
  /** An `inferred` result has the type that its place in the formula calls for. */
  returns: DeclaredType | "inferred";
  summary: string;
  op: KernelOp | HostOp | HistoryOp;
  /** Its one parameter repeats, and `op` combines the arguments from the left. A `mean` then divides by their count. */
  repeats?: "fold" | "mean";
}

export type Declaration = Omit<FormulaFunction, "family">;
