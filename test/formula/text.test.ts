import { expect, test } from "vitest";
import { MAX_TEXT_LENGTH } from "../../api/limits.ts";
import { listOf, seeded } from "../support/random.ts";
import { evaluate } from "./evaluating.ts";
import { FAULT } from "./slicing.ts";

const random = seeded(1);
const LETTERS = [..."aabB ß1😀é\t"];
const s = listOf(300, () => (random(15) === 0 ? null : listOf(random(7), () => LETTERS[random(10)]).join("")));
const n = s.map(() => random(8));
const slice = (text, from, to) => [...text].slice(from, to).join("");

test.each(
  Object.entries({
    "len(s)": (text) => [...text].length,
    "substr(s, n + 1)": (text, count) => slice(text, count),
    "mid(s, 2, n)": (text, count) => slice(text, 1, 1 + count),
    "left(s, n)": (text, count) => slice(text, 0, count),
    "right(s, n)": (text, count) => (count === 0 ? "" : slice(text, -count)),
    "upper(s) + lower(trim(s))": (text) => text.toUpperCase() + text.trim().toLowerCase(),
    'contains(s, "ab")': (text) => text.includes("ab"),
    "s + toText(n / 3) + toText(n > 3)": (text, count) => `${text}${count / 3}${count > 3}`,
    'replaceAll(s, "(a)(b)?", "$2$1$$$&$3")': (text) => text.replace(/(a)(b)?/gu, "$2$1$$$&$3"),
    'replaceAll(s, "a*", "-")': (text) => text.replace(/a*/gu, "-"),
    'replaceAll(s, "^.", "")': (text) => text.replace(/^./gu, ""),
    'replaceFirst(s, "[^a]", "<$&>")': (text) => text.replace(/[^a]/u, "<$&>"),
  }),
)("%s equals plain JavaScript", async (text, plain) => {
  expect(await evaluate(text, { s, n })).toEqual(s.map((value, row) => (value === null ? null : plain(value, n[row]))));
});

test.each([
  ['substr("abc", 0)', FAULT],
  ['left("abc", -1)', FAULT],
  ['right("abc", -1)', FAULT],
  ['mid("abcd", 2.9, 1.9)', "b"],
  ["left(null, 1 / 0)", FAULT],
  ['toNumber(" -1.5e2 ")', -150],
  ["toNumber(true)", 1],
  ['toNumber("")', FAULT],
  ['toNumber("0x10")', FAULT],
  ['toNumber("1e999")', FAULT],
  ['replaceAll("a", "(" + "", "")', FAULT],
])("%s is %s", async (text, expected) => {
  expect(await evaluate(text)).toEqual([expected]);
});

test("an expression that would backtrack for ever is answered", async () => {
  const text = `${"a".repeat(5000)}!`;
  expect(await evaluate('replaceAll(s, "^(a+)+$", "")', { s: [text, "aaa"] })).toEqual([text, ""]);
});

test("searches that would each read the whole text are a fault", async () => {
  expect(await evaluate('replaceAll(s, "a.*b|a", "")', { s: ["a".repeat(20_000), "aac"] })).toEqual([FAULT, "c"]);
});

test("computed text has a limit", async () => {
  const half = "x".repeat(MAX_TEXT_LENGTH / 2);
  expect(await evaluate("len(s + s)", { s: [half, `${half}x`] })).toEqual([MAX_TEXT_LENGTH, FAULT]);
  expect(await evaluate('len(replaceAll("abc", ".", s))', { s: [half, "xy"] })).toEqual([FAULT, 6]);
});
