// Checks the types of an operator or a call, and appends the steps that compute it.

import type { IToken } from "chevrotain";
import { Mistake } from "../mistakes.ts";
import type { FormulaFunction, Parameter } from "./declaration.ts";
import type { Draft, Expression, OpenType, Span } from "./expression.ts";
import { type FormulaType, type HostOp, isHistoryOp, type KernelOp, type Literals, type Step } from "./formula.ts";
import { isRequired, usageOf } from "./functions.ts";
import { checkQuoted, checkWeight, resolveLiteral } from "./literals.ts";
import type { Operator } from "./operators.ts";
import { numberTerm, type Term } from "./terms.ts";

const NOUNS: Record<FormulaType, string> = { number: "a number", boolean: "a boolean", text: "text", null: "null" };
const LONGEST_QUOTE = 40;

export function append({ steps }: Draft, term: Term, { from, to }: Span): Expression {
  return { step: steps.push({ from, to, ...term }) - 1, type: term.type, from, to };
}

function operation(op: FormulaFunction["op"], operands: Expression[], type: FormulaType, literals?: Literals): Term {
  const call = { inputs: operands.map(({ step }) => step), type, ...literals };
  return isHistoryOp(op) ? { kind: "history", op, ...call } : { kind: "operation", op, ...call };
}

/** Gives an expression the type that its context calls for, unless it has one. */
export function settle(draft: Draft, expression: Expression, type: FormulaType): Expression {
  if (!expression.open) return expression;
  const pending = [expression];
  for (const part of pending) {
    if (!part.open) continue;
    const step = draft.steps[part.step] as Step;
    const { ops, operands } = part.open;
    if (ops && type === "boolean")
      throw new Mistake("`+` gives a number or text, not a boolean; compare it", part.from);
    // Where any type will do, a sum is still a sum of numbers.
    if (ops && type === "null") settle(draft, part, "number");
    else {
      if (ops && step.kind === "operation") step.op = ops[type] as KernelOp | HostOp;
      step.type = part.type = type;
      part.open = undefined;
      pending.push(...operands);
    }
  }
  return expression;
}

/** The result stays open for as long as the operands whose type it has do. */
function following(result: Expression, operands: Expression[], ops?: OpenType["ops"]): Expression {
  return operands.some(({ open }) => open) ? { ...result, open: { operands, ops } } : result;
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
  for (const operand of operands) settle(draft, operand, first.type);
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
    if (operator.compares && operand.type === "null" && !operand.open) {
      throw new Mistake("a comparison with null is always null; use `isNull(x)`", operand.from);
    }
    requireType(draft, operand, accepted, taker);
  }
  if (operands.every(({ type }) => type === "null") && (operator.compares || accepted.length === 1)) {
    // Numbers convert to text, so text can tell whether any two of either are equal.
    const fallback = operator.ops.boolean && operator.ops.text ? "text" : (accepted[0] as FormulaType);
    for (const operand of operands) settle(draft, operand, fallback);
  }
  const type = sharedType(draft, operands, taker);
  // Any of its operations spreads nulls alike.
  const op = operator.ops[type] ?? (Object.values(operator.ops)[0] as KernelOp);
  const result = append(draft, operation(op, operands, operator.compares ? "boolean" : type), span);
  return following(result, operands, operator.ops);
}

export function applyFunction(draft: Draft, declared: FormulaFunction, given: Expression[], span: Span): Expression {
  const { name, parameters, returns, op, repeats } = declared;
  const required = parameters.filter(isRequired).length;
  if (given.length < required || (given.length > parameters.length && !repeats)) {
    const amount = given.length < required ? "few" : "many";
    throw new Mistake(`too ${amount} arguments for \`${name}\`; write \`${usageOf(declared)}\``, span.from);
  }

  const generic: Expression[] = [];
  const operands: Expression[] = [];
  const literals: Literals = {};
  for (const [position, argument] of given.entries()) {
    const parameter = parameters[repeats ? 0 : position] as Parameter;
    const taker = `\`${parameter.name}\` of \`${name}\``;
    if (parameter.literal) {
      Object.assign(literals, resolveLiteral(draft, argument, parameter.literal, taker));
      continue;
    }
    operands.push(argument);
    if (parameter.type === "any") generic.push(argument);
    else
      requireType(draft, settle(draft, argument, parameter.type), [parameter.type, ...(parameter.also ?? [])], taker);
    checkQuoted(draft, argument, parameter);
    if (parameter.isWeight) checkWeight(draft, argument, taker);
  }
  const genericType = sharedType(draft, generic, `\`${name}\``);
  // With no result to pass it on to, an open type ends as "null", which asks only whether there is a value.
  if (returns !== "any") for (const argument of generic) settle(draft, argument, "null");
  const type = returns === "any" ? genericType : returns === "inferred" ? "null" : returns;
  const constant = (value: number) => append(draft, numberTerm(value), { from: span.to, to: span.to });

  if (!repeats) {
    const defaults = parameters.slice(given.length).flatMap((parameter) => parameter.default ?? []);
    const result = append(draft, operation(op, [...operands, ...defaults.map(constant)], type, literals), span);
    return returns === "inferred" ? { ...result, open: { operands: [] } } : following(result, generic);
  }
  const sumSpan = repeats === "fold" ? span : { from: given[0]?.from ?? span.from, to: given.at(-1)?.to ?? span.to };
  // A sum of many terms is one step, so that it is rounded once.
  const terms = op === "add" && given.length > 2 ? [append(draft, operation("sum", given, type), sumSpan)] : given;
  const folded = terms.reduce((left, right) => {
    const isWholeCall = repeats === "fold" && right === given.at(-1);
    const part = isWholeCall ? span : { from: left.from, to: right.to };
    return following(append(draft, operation(op, [left, right], type), part), [left, right]);
  });
  if (repeats === "fold") return { ...folded, ...span, type };
  return append(draft, operation("divide", [folded, constant(given.length)], type), span);
}
