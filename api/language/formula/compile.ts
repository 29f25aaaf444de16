// Precedence climbing that appends steps as it reads. There is no tree, so only nesting uses the stack.

import { EOF, type IToken, type TokenType } from "chevrotain";
import { cite } from "../../errors.ts";
import { MAX_FORMULA_LENGTH, MAX_NESTING } from "../../limits.ts";
import { Comma, DoubleQuoted, Identifier, LeftParen, NumberLiteral, RightParen, tokenize } from "../lexer.ts";
import { didYouMean, Mistake, OverLimit } from "../mistakes.ts";
import { append, applyFunction, applyOperator, settle } from "./check.ts";
import type { Draft, Expression } from "./expression.ts";
import type { Formula, FormulaScope } from "./formula.ts";
import { FUNCTIONS, functionNamed } from "./functions.ts";
import { namedIn } from "./literals.ts";
import { INFIX_OPERATORS, type Operator, PREFIX_OPERATORS } from "./operators.ts";
import { type FormulaVariable, namedTerm, numberLiteral, textLiteral } from "./terms.ts";

interface Reader extends Draft {
  variables: readonly FormulaVariable[];
  tokens: IToken[];
  position: number;
  /** Prefix operators and powers inside each other. The lexer bounds brackets. */
  depth: number;
}

const OPERATOR_WORDS = new Map([
  ["and", "&&"],
  ["or", "||"],
  ["mod", "%"],
]);

/** Steps number the variables in the order given. Throws a `Mistake` with an offset into `text`. */
export function compileFormula(text: string, variables: readonly FormulaVariable[], scope: FormulaScope): Formula {
  if (text.length > MAX_FORMULA_LENGTH) {
    throw new OverLimit(
      `this formula is longer than ${cite({ MAX_FORMULA_LENGTH })}; split it into several columns`,
      0,
    );
  }
  const tokens = tokenize(text, "formula");
  const reader: Reader = { text, variables, scope, tokens, position: 0, depth: 0, steps: [] };
  const whole = readExpression(reader, 0);
  close(reader, EOF, "an operator");
  const { type } = settle(reader, whole, scope.wanted);
  return { text, type, steps: reader.steps, ...namedIn(reader.steps) };
}

function peek({ tokens, position, text }: Reader): IToken {
  return tokens[position] ?? { image: "", startOffset: text.length, tokenType: EOF, tokenTypeIdx: 0 };
}

function skip(reader: Reader, type: TokenType): boolean {
  const found = peek(reader).tokenType === type;
  if (found) reader.position++;
  return found;
}

function unexpected(token: IToken, expected: string): Mistake {
  const found = token.tokenType === EOF ? "the formula ends" : `found \`${token.image}\``;
  return new Mistake(`expected ${expected}, but ${found}`, token.startOffset);
}

/** Reads the token that ends an expression, and gives the offset after it. */
function close(reader: Reader, type: TokenType, expected: string): number {
  const token = peek(reader);
  if (skip(reader, type)) return token.startOffset + token.image.length;
  const symbol = OPERATOR_WORDS.get(token.image.toLowerCase());
  if (symbol) throw new Mistake(`\`${token.image}\` is not an operator; write \`${symbol}\``, token.startOffset);
  if (token.tokenType === RightParen) throw new Mistake("this `)` closes nothing; remove it", token.startOffset);
  throw unexpected(token, expected);
}

/** Reads for as long as the operators have at least this precedence. */
function readExpression(reader: Reader, precedence: number): Expression {
  let left = readOperand(reader);
  for (let compared = false; ; ) {
    const token = peek(reader);
    const operator = INFIX_OPERATORS.get(token.tokenType);
    if (!operator || operator.precedence < precedence) return left;
    if (compared && operator.compares && !operator.ops.boolean) {
      throw new Mistake("comparisons do not chain; write `a < b && b < c`", token.startOffset);
    }
    reader.position++;
    const right = operator.rightToLeft
      ? readNested(reader, operator, token)
      : readExpression(reader, operator.precedence + 1);
    left = applyOperator(reader, operator, token, [left, right], { from: left.from, to: right.to });
    compared = operator.compares === true;
  }
}

function readNested(reader: Reader, { precedence }: Operator, token: IToken): Expression {
  if (++reader.depth > MAX_NESTING) {
    throw new OverLimit(
      `operators nest deeper than ${cite({ MAX_NESTING })}; split this into several columns`,
      token.startOffset,
    );
  }
  const operand = readExpression(reader, precedence);
  reader.depth--;
  return operand;
}

function readOperand(reader: Reader): Expression {
  const token = peek(reader);
  const from = token.startOffset;
  const span = { from, to: from + token.image.length };
  if (skip(reader, NumberLiteral)) return append(reader, numberLiteral(token), span);
  if (skip(reader, DoubleQuoted)) return append(reader, textLiteral(token), span);
  if (skip(reader, Identifier)) {
    return skip(reader, LeftParen) ? readCall(reader, token) : append(reader, namedTerm(token, reader.variables), span);
  }
  if (skip(reader, LeftParen)) {
    const inner = readExpression(reader, 0);
    return { ...inner, from, to: close(reader, RightParen, "an operator or `)`") };
  }
  const operator = PREFIX_OPERATORS.get(token.tokenType);
  if (!operator) throw unexpected(token, "a value, a variable or a function");
  reader.position++;
  const operand = readNested(reader, operator, token);
  return applyOperator(reader, operator, token, [operand], { from, to: operand.to });
}

function readCall(reader: Reader, { image: name, startOffset: from }: IToken): Expression {
  const declared = functionNamed(name);
  if (!declared) {
    const names = FUNCTIONS.map((candidate) => candidate.name);
    throw new Mistake(`no function \`${name}\`${didYouMean(name, names) || "; docs/formulas.md lists them"}`, from);
  }
  const given: Expression[] = [];
  if (peek(reader).tokenType !== RightParen) {
    do given.push(readExpression(reader, 0));
    while (skip(reader, Comma));
  }
  return applyFunction(reader, declared, given, { from, to: close(reader, RightParen, "an operator, `,` or `)`") });
}
