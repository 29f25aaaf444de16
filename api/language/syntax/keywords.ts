// Each keyword is also an Identifier, so it can be a name wherever the grammar expects one.
import assert from "node:assert";
import { createToken, type IToken, type TokenType } from "chevrotain";
import { Identifier, tokenize } from "../lexer.ts";
import { type ClauseTable, COLUMN_CLAUSES, VARIABLE_OPTIONS } from "./clauses.ts";

const wordsOf = (table: ClauseTable): string[] =>
  Object.entries(table).flatMap(([first, { second }]) => (second ? [first, second] : [first]));

const WORDS = [
  ...["CREATE", "ALTER", "DROP", "ADD", "SET", "TABLE", "COLUMN", "WITH"],
  ...["FROM", "VIA", "SELECT", "WHERE", "IN", "JOIN"],
  ...wordsOf(COLUMN_CLAUSES),
  ...wordsOf(VARIABLE_OPTIONS),
];

export const KEYWORDS: ReadonlyMap<string, TokenType> = new Map(
  WORDS.map((word) => [word, createToken({ name: word, label: word, categories: Identifier })]),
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
