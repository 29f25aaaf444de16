import fc from "fast-check";
import { expect, test } from "vitest";
import { numberOf } from "../../api/language/check/literals.ts";
import { Mistake } from "../../api/language/mistakes.ts";
import { MAX_NESTING } from "../../api/limits.ts";
import { compile } from "./slicing.ts";

const VARIABLES = { kwh: "number", on: "boolean", mode: "text" };

function mistakeIn(text) {
  try {
    compile(text, VARIABLES);
    return null;
  } catch (error) {
    if (error instanceof Mistake) return error;
    throw error;
  }
}

test.each([
  ["kwh * 2", "number"],
  ["kwh > 1 == on", "boolean"],
  ['mode + "!"', "text"],
  ["if(on, null, mode)", "text"],
  ["COALESCE(NULL, on)", "boolean"],
  ["null + 1", "number"],
  ["null", "null"],
  ["9007199254740992 + 9007199254740994 + 1e23", "number"],
])("%s is %s", (text, type) => {
  expect(compile(text, VARIABLES).type).toBe(type);
});

test.each([
  ["", 0, "the formula ends"],
  ["kwh *", 5, "expected a value"],
  ["2 * kwhh", 4, "no variable `kwhh`; did you mean `kwh`?"],
  ["KWH", 0, "did you mean `kwh`?"],
  ["voltage", 0, "declare it in DEPENDS ON"],
  ["1 + rond(kwh)", 4, "did you mean `round`?"],
  ["constructor(1)", 0, "no function"],
  ["round + 1", 0, "call it as `round(x[, digits])`"],
  ["round(1, 2, 3)", 0, "too many arguments"],
  ["max()", 0, "write `max(x, ...)`"],
  ["(kwh + 1", 8, "`)`"],
  ["kwh)", 3, "closes nothing"],
  ["2 kwh", 2, "expected an operator"],
  ["on AND on", 3, "write `&&`"],
  ["1 < kwh < 3", 8, "a < b && b < c"],
  ["kwh == null", 7, "isNull(x)"],
  ["2 * (kwh > 1)", 4, "`(kwh > 1)` is a boolean; turn it into a number with `if(condition, 1, 0)`"],
  ["if(kwh, 1, 2)", 3, "x != 0"],
  ["if(on, 1, mode)", 10, "`1` is a number but `mode` is text"],
  ["mode + 1", 7, "values of one type"],
  ["1e999", 0, "too large"],
  ["kwh == 9007199254740993", 7, "write `9.007199254740992e+15`"],
  ["-9007199254740993.0", 1, "exactly"],
  ['replaceAll(mode, "(?=a)", "")', 17, "RE2 syntax"],
  ['JSON_Value(mode, "a.b")', 17, "not a JSON path"],
  ['inFilter("peak")', 9, "no time filter `peak`"],
  ["lookup(mode, 1)", 7, "in quotes"],
  ['lookup("m", on)', 12, "takes text or a number"],
])("%j is refused at %i", (text, offset, fix) => {
  expect(mistakeIn(text)).toMatchObject({ offset, message: expect.stringContaining(fix) });
});

test.each([
  ["(", ")"],
  ["abs(", ")"],
  ["-", ""],
  ["2 ^ ", ""],
])("%j nests up to the limit", (open, close) => {
  const nested = (depth) => `${open.repeat(depth)}kwh${close.repeat(depth)}`;
  expect(mistakeIn(nested(MAX_NESTING))).toBeNull();
  expect(mistakeIn(nested(MAX_NESTING + 1)).message).toContain(`deeper than MAX_NESTING (${MAX_NESTING})`);
});

test("an option refuses a whole number that would be rounded", () => {
  const read = (text) => numberOf({ kind: "number", text, offset: 0 });
  expect(["-9007199254740992", "0.1", "1e23"].map(read)).toEqual([-(2 ** 53), 0.1, 1e23]);
  expect(() => read("-9007199254740993")).toThrow("holds `-9007199254740993` exactly");
});

test("any run of tokens compiles, or is a mistake inside the text", () => {
  const words = 'kwh on mode 1 null "a" if( max( round( ( ) ) , + - ^ < == && !'.split(" ");
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...words), { maxLength: 8 }), (tokens) => {
      const text = tokens.join(" ");
      expect(mistakeIn(text)?.offset ?? 0).toBeLessThanOrEqual(text.length);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
