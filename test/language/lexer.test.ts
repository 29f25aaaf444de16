import { expect, test } from "vitest";
import { tokenize } from "../../api/language/lexer.ts";
import { didYouMean } from "../../api/language/mistakes.ts";

const images = (text, mode) => tokenize(text, mode).map((token) => token.image);

test("`--` starts a comment in DDL only", () => {
  expect(images("a--b\nc", "ddl")).toEqual(["a", "c"]);
  expect(images("a--b", "formula")).toEqual(["a", "-", "-", "b"]);
});

test("each mode has its own quotes", () => {
  expect(images("'it''s -- so' x", "ddl")).toEqual(["'it''s -- so'", "x"]);
  expect(images('"a\\"b" <> größe', "formula")).toEqual(['"a\\"b"', "<>", "größe"]);
  expect(() => tokenize("'a'", "formula")).toThrow("double quotes");
  expect(() => tokenize("x 'a", "ddl")).toThrow("never closed");
});

test("only a close name is suggested", () => {
  expect(didYouMean("kwhh", ["rate", "kwh"])).toBe("; did you mean `kwh`?");
  expect(didYouMean("voltage", ["rate", "kwh"])).toBe("");
  expect(didYouMean("x", ["y"])).toBe("");
});
