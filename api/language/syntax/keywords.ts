// Each keyword is also an Identifier, so it can be a name wherever the grammar expects one.
import assert from "node:assert";
import { createToken, type IToken, type TokenType } from "chevrotain";
import { Identifier, tokenize } from "../lexer.ts";
import {
  type ClauseTable,
  COLUMN_CLAUSES,
  CYCLE_CLAUSES,
  FILTER_CLAUSES,
  SCRIPT_CLAUSES,
  VARIABLE_OPTIONS,
} from "./clauses.ts";

const wordsOf = (table: ClauseTable): string[] =>
  Object.entries(table).flatMap(([first, { second }]) => (second ? [first, second] : [first]));

const WORDS = [
  ...["CREATE", "ALTER", "DROP", "ADD", "SET", "TABLE", "COLUMN", "WITH", "EVERY", "TIME", "FILTER", "TO"],
  ...["FROM", "VIA", "SELECT", "WHERE", "IN", "JOIN", "FOLDER", "SCRIPT"],
  ...[COLUMN_CLAUSES, SCRIPT_CLAUSES, VARIABLE_OPTIONS, CYCLE_CLAUSES, FILTER_CLAUSES].flatMap(wordsOf),
];

export const KEYWORDS: ReadonlyMap<string, TokenType> = new Map(
  [...new Set(WORDS)].map((word) => [word, createToken({ name: word, label: word, categories: Identifier })]),
);

export function keyword(word: string): TokenType {
  const type = KEYWORDS.get(word);
  assert(type, `${word} is not a keyword`);
  return type;
}

export function tokenizeDdl(sql: string): IToken[] {
  return tokenize(sql, "ddl").map((token) => {
    const tokenType = KEYWORDS.get(token.image.toUpperCase());
    return tokenType?.tokenTypeIdx ? { ...token, tokenType, tokenTypeIdx: tokenType.tokenTypeIdx } : token;
  });
}
