// The one lexer. DDL and Resolution SQL share a mode; formulas have their own, where `--` is two minus signs.
// Every word is an Identifier, so no keyword is reserved.

import { createToken, type IToken, Lexer, type TokenType } from "chevrotain";
import { cite } from "../errors.ts";
import { MAX_NESTING } from "../limits.ts";
import { Mistake, OverLimit } from "./mistakes.ts";

const symbol = (name: string, text: string): TokenType => createToken({ name, pattern: text, label: `\`${text}\`` });

/** Chevrotain drops a pattern's `u` flag, and a function keeps it. */
const unicode = (sticky: RegExp) => (text: string, offset: number) => {
  sticky.lastIndex = offset;
  return sticky.exec(text);
};

const Whitespace = createToken({ name: "Whitespace", pattern: /\s+/, group: Lexer.SKIPPED });
const Comment = createToken({ name: "Comment", pattern: /--[^\r\n]*/, group: Lexer.SKIPPED });

export const Identifier = createToken({
  name: "Identifier",
  label: "a name",
  pattern: unicode(/[\p{L}_][\p{L}\p{M}\p{N}_]*/uy),
  line_breaks: false,
});
export const NumberLiteral = createToken({
  name: "NumberLiteral",
  label: "a number",
  pattern: /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/,
});
/** A formula's "text", with backslash escapes. */
export const DoubleQuoted = createToken({
  name: "DoubleQuoted",
  label: '"text"',
  pattern: /"[^"\\]*(?:\\[\s\S][^"\\]*)*"/,
});
/** DDL's 'text', in which '' is one quote. */
export const SingleQuoted = createToken({
  name: "SingleQuoted",
  label: "'text' in single quotes",
  pattern: /(?:'[^']*')+/,
});
/** A script's source. */
export const DollarQuoted = createToken({ name: "DollarQuoted", label: "$$ code $$", pattern: /\$\$[\s\S]*?\$\$/ });

export const LeftParen = symbol("LeftParen", "(");
export const RightParen = symbol("RightParen", ")");
export const LeftBracket = symbol("LeftBracket", "[");
export const RightBracket = symbol("RightBracket", "]");
export const Comma = symbol("Comma", ",");
export const Dot = symbol("Dot", ".");
export const Semicolon = symbol("Semicolon", ";");
export const At = symbol("At", "@");
export const Caret = symbol("Caret", "^");
export const Bang = symbol("Bang", "!");
export const Star = symbol("Star", "*");
export const Slash = symbol("Slash", "/");
export const Percent = symbol("Percent", "%");
export const Plus = symbol("Plus", "+");
export const Minus = symbol("Minus", "-");
export const Less = symbol("Less", "<");
export const LessOrEqual = symbol("LessOrEqual", "<=");
export const Greater = symbol("Greater", ">");
export const GreaterOrEqual = symbol("GreaterOrEqual", ">=");
export const Equal = createToken({ name: "Equal", label: "`=`", pattern: /==?/ });
export const NotEqual = createToken({ name: "NotEqual", label: "`!=`", pattern: /!=|<>/ });
export const And = symbol("And", "&&");
export const Or = symbol("Or", "||");

// A token comes before any that matches its beginning.
const SHARED_TOKENS = [Whitespace, NumberLiteral, LeftParen, RightParen, Comma, Star, Minus, Equal, Identifier];
const OPERATORS = [NotEqual, LessOrEqual, GreaterOrEqual, Less, Greater, And, Or, Bang, Caret, Slash, Percent, Plus];

const FORMULA_TOKENS = [...SHARED_TOKENS, DoubleQuoted, ...OPERATORS];
export const DDL_TOKENS = [
  Comment,
  ...SHARED_TOKENS,
  SingleQuoted,
  DollarQuoted,
  LeftBracket,
  RightBracket,
  Dot,
  Semicolon,
  At,
];

type Mode = "ddl" | "formula";

const lexer = new Lexer(
  { defaultMode: "ddl", modes: { ddl: DDL_TOKENS, formula: FORMULA_TOKENS } },
  { positionTracking: "onlyOffset", recoveryEnabled: false },
);

const FIXES: Record<Mode, Record<string, string>> = {
  ddl: {
    "'": "this text is never closed; end it with `'`",
    $: "a script's code begins and ends with `$$`",
    '"': "names take no quotes, and text takes single quotes",
  },
  formula: {
    '"': 'this text is never closed; end it with `"`',
    "'": 'text in a formula takes double quotes: "text"',
    "&": "write `&&`",
    "|": "write `||`",
  },
};

/** Throws a `Mistake` at a stray character, or at brackets deep enough to threaten a parser's stack. */
export function tokenize(text: string, mode: Mode): IToken[] {
  const { tokens, errors } = lexer.tokenize(text, mode);
  const [error] = errors;
  if (error) {
    const [character = ""] = text.slice(error.offset, error.offset + 2);
    throw new Mistake(`unexpected \`${character}\`; ${FIXES[mode][character] ?? "remove it"}`, error.offset);
  }
  let depth = 0;
  for (const token of tokens) {
    if (token.tokenType === RightParen) depth--;
    if (token.tokenType === LeftParen && ++depth > MAX_NESTING) {
      throw new OverLimit(
        `brackets nest deeper than ${cite({ MAX_NESTING })}; split this into several columns`,
        token.startOffset,
      );
    }
  }
  return tokens;
}
