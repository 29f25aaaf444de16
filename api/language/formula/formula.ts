import type { Cycle } from "../../time/cycles.ts";
import type { TimeFilter } from "../../time/filters.ts";
import type { ValueType } from "../value-types.ts";

/** `null` is the type of the literal `null` alone, which fits wherever any other type does. */
export type FormulaType = "number" | "boolean" | "text" | "null";

const FORMULA_TYPES: Record<ValueType, FormulaType> = {
  BOOLEAN: "boolean",
  INTEGER: "number",
  LONG: "number",
  FLOAT: "number",
  DOUBLE: "number",
  STRING: "text",
  DATETIME: "number",
  JSON: "text",
  "FLOAT[]": "text",
  "DOUBLE[]": "text",
};

export function formulaTypeOf(type: ValueType): FormulaType {
  return FORMULA_TYPES[type];
}

/** What the core's interpreter computes, a row at a time or many at once. */
export type KernelOp =
  | "add"
  | "subtract"
  | "multiply"
  | "divide"
  | "mod"
  | "pow"
  | "negate"
  | "less"
  | "lessOrEqual"
  | "greater"
  | "greaterOrEqual"
  | "equal"
  | "notEqual"
  | "and"
  | "or"
  | "not"
  | "choose"
  | "isNull"
  | "coalesce"
  | "abs"
  | "sign"
  | "round"
  | "floor"
  | "ceil"
  | "trunc"
  | "sqrt"
  | "exp"
  | "ln"
  | "log10"
  | "clamp"
  | "min"
  | "max"
  | "sin"
  | "cos"
  | "tan"
  | "asin"
  | "acos"
  | "atan"
  | "atan2"
  | "sinh"
  | "cosh"
  | "tanh"
  | "degrees"
  | "radians";

/** What is computed in TypeScript, because it needs more than numbers: text, a zone, a map, the rows' times, or many operands. */
export type HostOp =
  | "sampleTime"
  | "sampleEnd"
  | "join"
  | "textLess"
  | "textLessOrEqual"
  | "textGreater"
  | "textGreaterOrEqual"
  | "len"
  | "substr"
  | "left"
  | "right"
  | "mid"
  | "lower"
  | "upper"
  | "trim"
  | "contains"
  | "toNumber"
  | "toText"
  | "replaceAll"
  | "replaceFirst"
  | "year"
  | "month"
  | "day"
  | "hour"
  | "minute"
  | "weekday"
  | "days"
  | "dtFormatter"
  | "inFilter"
  | "isJSON"
  | "JSON_Value"
  | "JSON_Query"
  | "JSON_Exists"
  | "lookup"
  | "sum";

const HISTORY_OPS = [
  "prev",
  "delta",
  "rate",
  "runningSum",
  "ewm",
  "rollingAvg",
  "rollingSum",
  "rollingMin",
  "rollingMax",
] as const;

/** What reads the earlier rows of its first input. */
export type HistoryOp = (typeof HISTORY_OPS)[number];

export const isHistoryOp = (op: string): op is HistoryOp => HISTORY_OPS.some((known) => known === op);

/** What the arguments that must be written as quoted text stand for. They are not among a step's inputs. */
export interface Literals {
  map?: string;
  filter?: TimeFilter;
  cycle?: Cycle;
  durationMs?: number;
}

/** What a formula may name, and the type that it takes when nothing in it decides. */
export interface FormulaScope {
  cycles: ReadonlyMap<string, Cycle>;
  filters: ReadonlyMap<string, TimeFilter>;
  wanted: FormulaType;
}

/** How a step gets its value. */
export type Computation =
  /** NaN is null, and a boolean is 0 or 1. */
  | { kind: "constant"; value: number }
  | { kind: "text"; value: string }
  | { kind: "variable"; index: number }
  /** `inputs` are the positions of earlier steps. */
  | ({ kind: "operation"; op: KernelOp | HostOp; inputs: number[] } & Literals)
  | ({ kind: "history"; op: HistoryOp; inputs: number[] } & Literals);

/** The value of the part `[from, to)` of the formula's text. */
export type Step = Computation & { type: FormulaType; from: number; to: number };

/** A checked formula. */
export interface Formula {
  text: string;
  type: FormulaType;
  /** In the order in which they run. The last one gives the result. */
  steps: Step[];
  /** The reference maps that it reads. */
  maps: string[];
  /** Whether some `lookup` gives a time, so that a load may change any row. */
  looksUpAnyTime: boolean;
  cycles: Cycle[];
  filters: TimeFilter[];
}

export const hasHistory = ({ steps }: Formula): boolean => steps.some(({ kind }) => kind === "history");
