// Formulas over the variables a, b and c, each beside its meaning. Thresholds are odd so that no value lands on one.
import { DateTime } from "luxon";
import type { Cycle } from "./cycles.ts";
import { durationText } from "./ddl.ts";
import type { Formula, FormulaType, Scope, Value } from "./definitions.ts";
import { type Filter, localFilter, passes } from "./filters.ts";
import { delta, ewm, prev, rate, rolling, runningSum } from "./history.ts";
import { minus, plus } from "./paper.ts";
import { DAY, MINUTE } from "./spans.ts";

export const VARIABLE_NAMES = ["a", "b", "c"];
export const MAP = "prices";
export const WORDS = ["on", "off", "idle", ""];

type Numbers = (number | null)[];

const formula = (text: string, takes: FormulaType[], evaluate: Formula["evaluate"], traits = {}): Formula => ({
  text,
  takes,
  gives: "number",
  evaluate,
  ...traits,
});

const numbers = (count: number): FormulaType[] => Array(count).fill("number");

const lenient = (text: string, compute: (...values: Numbers) => Value, traits = {}) =>
  formula(text, numbers(compute.length), ({ values }) => compute(...(values as Numbers)), traits);

const spread = (values: Value[], compute: (...values: number[]) => Value) =>
  values.includes(null) ? null : compute(...(values as number[]));

/** Null spreads. */
const strict = (text: string, compute: (...values: number[]) => Value, traits = {}) =>
  formula(text, numbers(compute.length), ({ values }) => spread(values, compute), traits);

/** They differ mostly in what they do with a gap. The first for each number of variables is the simplest. */
export const PLAIN: Formula[] = [
  strict("1", () => 1),
  lenient("a", (a) => a),
  lenient("coalesce(a, -1)", (a) => a ?? -1),
  strict("a * 2 + 1", (a) => plus(a * 2, 1)),
  strict("if(a > 1.0137, a, null)", (a) => (a > 1.0137 ? a : null)),
  strict("12 / a", (a) => 12 / a, { isBrittle: true }),
  strict("a + b", (a, b) => plus(a, b)),
  lenient("coalesce(a, 0) + coalesce(b, 0)", (a, b) => plus(a ?? 0, b ?? 0)),
  strict("a * b", (a, b) => a * b),
  strict("a / b", (a, b) => a / b, { isBrittle: true }),
  lenient("if(isNull(a), b, a - 100)", (a, b) => (a === null ? b : minus(a, 100))),
  strict("max(a, abs(b))", (a, b) => Math.max(a, Math.abs(b))),
  strict("a * b - c", (a, b, c) => minus(a * b, c)),
  lenient("coalesce(a, 100) + coalesce(b, 200) - coalesce(c, 400)", (a, b, c) =>
    minus(plus(a ?? 100, b ?? 200), c ?? 400),
  ),
  lenient("if(a > 2.0137, b, c)", (a, b, c) => (a === null ? null : a > 2.0137 ? b : c)),
];

const TEXT = { gives: "text" };

export const WITH_TEXT: Formula[] = [
  formula("a", ["text"], ({ values: [a] }) => a, TEXT),
  formula('upper(a) + "!"', ["text"], ({ values }) => spread(values, (a) => `${a}!`.toUpperCase()), TEXT),
  formula("len(a)", ["text"], ({ values }) => spread(values, (a) => String(a).length)),
  formula('if(a == "on", b, -1)', ["text", "number"], ({ values: [a, b] }) => spread([a], () => (a === "on" ? b : -1))),
  formula("coalesce(a, b)", ["text", "text"], ({ values: [a, b] }) => a ?? b, TEXT),
  strict('if(a > 1.0137, "on", "off")', (a) => (a > 1.0137 ? "on" : "off"), TEXT),
];

/** A term that reads only `a`: alone, beside a variable that can blank the row, and in a branch. */
function around(term: string, evaluate: Formula["evaluate"], traits = {}): Formula[] {
  const alone = formula(term, numbers(1), evaluate, traits);
  const added = (row: Scope) => spread([evaluate(row), row.values[1]], plus);
  const branched = (row: Scope) => spread([row.values[1]], (b) => (b > 1.0137 ? evaluate(row) : -1));
  return [
    alone,
    formula(`${term} + b`, numbers(2), added, { ...traits, alone }),
    formula(`if(b > 1.0137, ${term}, -1)`, numbers(2), branched, { ...traits, alone }),
  ];
}

export const withHistory = (cycle: Cycle, durationMs: number): Formula[] => [
  ...around("prev(a)", prev),
  ...around("delta(a)", delta),
  ...around("rate(a)", rate, { isInexact: true }),
  ...around("runningSum(a)", (row) => runningSum(row)),
  ...around(`runningSum(a, "${cycle.name}")`, (row) => runningSum(row, cycle), { cycle }),
  ...around("ewm(a, 0.25)", (row) => ewm(row, 0.25), { isInexact: true }),
  ...["Sum", "Avg", "Min", "Max"].flatMap((name) =>
    around(`rolling${name}(a, "${durationText(durationMs)}")`, (row) => rolling(row, name.toUpperCase(), durationMs)),
  ),
];

/** A term that reads no variable: as a kicker's formula, and added to a variable. */
const beside = (term: string, evaluate: Formula["evaluate"], traits = {}): Formula[] => [
  formula(term, [], evaluate, traits),
  formula(`${term} + a`, numbers(1), (row) => spread([evaluate(row), row.values[0]], plus), traits),
];

const local = ({ time, zone }: Scope) => DateTime.fromMillis(time, { zone });

export const withTime = (filter: Filter): Formula[] => [
  ...(["year", "month", "day", "hour", "minute", "weekday"] as const).flatMap((part) =>
    beside(`${part}(SAMPLE_TIME)`, (row) => local(row)[part]),
  ),
  ...beside("(SAMPLE_END - SAMPLE_TIME) / 60000", ({ time, last }) => (last + 1 - time) / MINUTE, {
    needs: "intervals",
  }),
  ...beside("days(SAMPLE_TIME, SAMPLE_END)", ({ time, last }) => Math.round((last + 1 - time) / DAY), {
    needs: "whole days",
  }),
  ...[100, 200, 300].flatMap((n) =>
    beside(`if(inFilter("${filter.name}"), ${n}, 0)`, (row) => n * +passes(localFilter(filter, row.zone), row.time), {
      filter,
    }),
  ),
];

export const withLookups = (backMs: number): Formula[] => [
  ...beside(`lookup("${MAP}", "on")`, (row) => row.lookup(MAP, "on", row.last), { map: MAP }),
  ...beside(`coalesce(lookup("${MAP}", "off"), -1)`, (row) => row.lookup(MAP, "off", row.last) ?? -1, { map: MAP }),
  ...beside(`lookup("${MAP}", "on", SAMPLE_TIME - ${backMs})`, (row) => row.lookup(MAP, "on", row.time - backMs), {
    map: MAP,
  }),
  formula(`lookup("${MAP}", a)`, ["text"], (row) => row.lookup(MAP, row.values[0], row.last), { map: MAP }),
];
