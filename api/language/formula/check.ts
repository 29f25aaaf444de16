// Checks the types of an operator or a call, and appends the steps that compute it.
import type { IToken } from "chevrotain";
import { Mistake } from "../mistakes.ts";
import type { FormulaType, HostOp, KernelOp, Step } from "./formula.ts";
import { type FormulaFunction, usageOf } from "./functions.ts";
import type { Operator } from "./operators.ts";
import { numberTerm, type Term } from "./terms.ts";

export interface Span {
  from: number;
  to: number;
}

/** A formula being compiled. */
export interface Draft {
  text: string;
  steps: Step[];
}

/** A part of the formula, with its brackets, and the position of the step that gives its value. */
export interface Expression extends Span {
  step: number;
  type: FormulaType;
}

const NOUNS: Record<FormulaType, string> = { number: "a number", boolean: "a boolean", text: "text", null: "null" };
const LONGEST_QUOTE = 40;

export function append({ steps }: Draft, term: Term, { from, to }: Span): Expression {
  return { step: steps.push({ ...term, from, to }) - 1, type: term.type, from, to };
}

function operation(op: KernelOp | HostOp, operands: Expression[], type: FormulaType): Term {
  return { kind: "operation", op, inputs: operands.map(({ step }) => step), type };
}

function describe({ text }: Draft, { from, to, type }: Expression): string {
  const quote = to - from > LONGEST_QUOTE ? `${text.slice(from, from + LONGEST_QUOTE)}...` : text.slice(from, to);
  return `\`${quote}\` is ${NOUNS[type]}`;
}

function conversion(found: FormulaType, wanted: FormulaType[]): string {
  if (wanted.includes("boolean")) return `compare it with something, as in \`x != ${found === "text" ? '""' : 0}\``;
  if (found === "boolean") return "turn it into a number with `if(condition, 1, 0)`";
  return `use ${wanted.map((type) => NOUNS[type]).join(" or ")} here`;
}

function requireType(draft: Draft, operand: Expression, wanted: FormulaType[], taker: string): void {
  if (operand.type === "null" || wanted.includes(operand.type)) return;
  const nouns = wanted.map((type) => NOUNS[type]).join(" or ");
  const message = `${taker} takes ${nouns}, but ${describe(draft, operand)}; ${conversion(operand.type, wanted)}`;
  throw new Mistake(message, operand.from);
}

function sharedType(draft: Draft, operands: Expression[], taker: string): FormulaType {
  const [first, ...others] = operands.filter(({ type }) => type !== "null");
  if (!first) return "null";
  const odd = others.find(({ type }) => type !== first.type);
  if (!odd) return first.type;
  throw new Mistake(
    `${describe(draft, first)} but ${describe(draft, odd)}; give ${taker} values of one type`,
    odd.from,
  );
}

export function applyOperator(
  draft: Draft,
  operator: Operator,
  token: IToken,
  operands: Expression[],
  span: Span,
): Expression {
  const taker = `\`${token.image}\``;
  const accepted = Object.keys(operator.ops) as FormulaType[];
  for (const operand of operands) {
    if (operator.compares && operand.type === "null") {
      throw new Mistake("a comparison with null is always null; use `isNull(x)`", operand.from);
    }
    requireType(draft, operand, accepted, taker);
  }
  const type = sharedType(draft, operands, taker);
  // Any of its operations spreads nulls alike.
  const op = operator.ops[type] ?? (Object.values(operator.ops)[0] as KernelOp);
  return append(draft, operation(op, operands, operator.compares ? "boolean" : type), span);
}

export function applyFunction(draft: Draft, declared: FormulaFunction, given: Expression[], span: Span): Expression {
  const { name, parameters, returns, op, repeats } = declared;
  const required = parameters.filter((parameter) => parameter.default === undefined).length;
  if (given.length < required || (given.length > parameters.length && !repeats)) {
    const amount = given.length < required ? "few" : "many";
    throw new Mistake(`too ${amount} arguments for \`${name}\`; write \`${usageOf(declared)}\``, span.from);
  }

  const generic: Expression[] = [];
  for (const [position, argument] of given.entries()) {
    const parameter = parameters[repeats ? 0 : position];
    if (parameter?.type === "any") generic.push(argument);
    else if (parameter) requireType(draft, argument, [parameter.type], `\`${parameter.name}\` of \`${name}\``);
  }
  const genericType = sharedType(draft, generic, `\`${name}\``);
  const type = returns === "any" ? genericType : returns;
  const constant = (value: number) => append(draft, numberTerm(value), { from: span.to, to: span.to });

  if (!repeats) {
    const defaults = parameters.slice(given.length).flatMap((parameter) => parameter.default ?? []);
    return append(draft, operation(op, [...given, ...defaults.map(constant)], type), span);
  }
  const folded = given.reduce((left, right) => {
    const isWholeCall = repeats === "fold" && right === given.at(-1);
    return append(draft, operation(op, [left, right], type), isWholeCall ? span : { from: left.from, to: right.to });
  });
  if (repeats === "fold") return { ...folded, ...span, type };
  return append(draft, operation("divide", [folded, constant(given.length)], type), span);
}
