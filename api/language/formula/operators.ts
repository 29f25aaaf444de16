import type { TokenType } from "chevrotain";
import {
  And,
  Bang,
  Caret,
  Equal,
  Greater,
  GreaterOrEqual,
  Less,
  LessOrEqual,
  Minus,
  NotEqual,
  Or,
  Percent,
  Plus,
  Slash,
  Star,
} from "../lexer.ts";
import type { FormulaType, HostOp, KernelOp } from "./formula.ts";

export interface Operator {
  /** Higher binds tighter. */
  precedence: number;
  /** What it runs for each type that it takes. Its operands share one type. */
  ops: Partial<Record<FormulaType, KernelOp | HostOp>>;
  /** Whether it gives a boolean. Otherwise it gives its operands' type. */
  compares?: true;
  rightToLeft?: true;
}

const comparison = (ops: Operator["ops"]): Operator => ({ precedence: 3, ops, compares: true });

export const PREFIX_OPERATORS = new Map<TokenType, Operator>([
  [Minus, { precedence: 6, ops: { number: "negate" } }],
  [Bang, { precedence: 6, ops: { boolean: "not" } }],
]);

export const INFIX_OPERATORS = new Map<TokenType, Operator>([
  [Caret, { precedence: 7, ops: { number: "pow" }, rightToLeft: true }],
  [Star, { precedence: 5, ops: { number: "multiply" } }],
  [Slash, { precedence: 5, ops: { number: "divide" } }],
  [Percent, { precedence: 5, ops: { number: "mod" } }],
  [Plus, { precedence: 4, ops: { number: "add", text: "join" } }],
  [Minus, { precedence: 4, ops: { number: "subtract" } }],
  [Less, comparison({ number: "less", text: "textLess" })],
  [LessOrEqual, comparison({ number: "lessOrEqual", text: "textLessOrEqual" })],
  [Greater, comparison({ number: "greater", text: "textGreater" })],
  [GreaterOrEqual, comparison({ number: "greaterOrEqual", text: "textGreaterOrEqual" })],
  // Equal text has an equal number in the pool, so one kernel compares every type.
  [Equal, comparison({ number: "equal", boolean: "equal", text: "equal" })],
  [NotEqual, comparison({ number: "notEqual", boolean: "notEqual", text: "notEqual" })],
  [And, { precedence: 2, ops: { boolean: "and" } }],
  [Or, { precedence: 1, ops: { boolean: "or" } }],
]);
