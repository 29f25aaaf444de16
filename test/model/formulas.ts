// Formulas over the variables a, b and c, each beside its meaning. They differ mostly in what they do with a gap.
import type { Formula } from "./definitions.ts";

export const VARIABLE_NAMES = ["a", "b", "c"];

/** Null spreads. */
const strict =
  (compute: (...values: number[]) => number | null): Formula["evaluate"] =>
  (...values) =>
    values.every((value) => value !== null) ? compute(...values) : null;

/** Those of one variable, of two and of three. */
export const FORMULAS: Formula[][] = [
  [
    { text: "a", evaluate: (a) => a },
    { text: "coalesce(a, -1)", evaluate: (a) => a ?? -1 },
    { text: "a * 2 + 1", evaluate: strict((a) => a * 2 + 1) },
    { text: "if(a > 1, a, null)", evaluate: strict((a) => (a > 1 ? a : null)) },
    { text: "12 / a", evaluate: strict((a) => 12 / a) },
  ],
  [
    { text: "a + b", evaluate: strict((a, b) => a + b) },
    { text: "coalesce(a, 0) + coalesce(b, 0)", evaluate: (a, b) => (a ?? 0) + (b ?? 0) },
    { text: "a * b", evaluate: strict((a, b) => a * b) },
    { text: "a / b", evaluate: strict((a, b) => a / b) },
    { text: "if(isNull(a), b, a - 100)", evaluate: (a, b) => (a === null ? b : a - 100) },
    { text: "max(a, abs(b))", evaluate: strict((a, b) => Math.max(a, Math.abs(b))) },
  ],
  [
    { text: "a * b - c", evaluate: strict((a, b, c) => a * b - c) },
    {
      text: "coalesce(a, 100) + coalesce(b, 200) - coalesce(c, 400)",
      evaluate: (a, b, c) => (a ?? 100) + (b ?? 200) - (c ?? 400),
    },
    { text: "if(a > 2, b, c)", evaluate: (a, b, c) => (a === null ? null : a > 2 ? b : c) },
  ],
];
