// Every formula function on a few rows and on many, in this process. Storage is not timed: the reference map is in memory.
import assert from "node:assert";
import type { Carry } from "../../../api/engine/evaluate/formula/carry.ts";
import { evaluateFormula } from "../../../api/engine/evaluate/formula/evaluate.ts";
import type { References } from "../../../api/engine/evaluate/formula/rows.ts";
import { compileFormula } from "../../../api/language/formula/compile.ts";
import type { Formula, FormulaScope } from "../../../api/language/formula/formula.ts";
import { FUNCTIONS } from "../../../api/language/formula/functions.ts";
import type { FormulaVariable } from "../../../api/language/formula/terms.ts";
import { MAX_DERIVATION_INTVLS } from "../../../api/limits.ts";
import { BUILT_IN_CYCLES } from "../../../api/time/cycles.ts";
import type { TimeFilter } from "../../../api/time/filters.ts";
import { exclusively, inCore, scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import { exampleCall } from "../example-calls.ts";
import type { Section } from "../section.ts";

const FEW_ROWS = 1_000;
const MANY_ROWS = 10_000_000;
const RUNS_ON_FEW = 9;
const STEP_MS = 20_000;
const DISTINCT_TEXTS = 1_000;
const DISTINCT_NUMBERS = 99_991;

const LABELS = Array.from({ length: DISTINCT_TEXTS }, (_, i) => String(1_000_000 + i * 7919));
const DOCUMENTS = LABELS.map((name, flow) => JSON.stringify({ pump: { name, flow } }));
const PRICES = new Map(LABELS.map((label, i) => [label, i / 100]));
const references: References = { lookUp: async (_map, _times, keys) => keys.map((key) => PRICES.get(key) ?? null) };

const peak: TimeFilter = {
  name: "peak",
  weekdays: [1, 2, 3, 4, 5],
  hours: { from: 16 * 3_600_000, to: 19 * 3_600_000 },
  months: null,
  exceptDates: [],
  zone: null,
};
const SCOPE: FormulaScope = { cycles: BUILT_IN_CYCLES, filters: new Map([["peak", peak]]), wanted: "number" };

const VARIABLES: (FormulaVariable & { cell: (row: number) => number })[] = [
  { name: "x", type: "number", cell: (row) => (1 + ((row * 7919) % DISTINCT_NUMBERS)) / 100_000 },
  { name: "count", type: "number", cell: (row) => 1 + (row % 3) },
  { name: "label", type: "text", cell: (row) => (row * 7) % DISTINCT_TEXTS },
  { name: "json", type: "text", cell: (row) => DISTINCT_TEXTS + ((row * 7) % DISTINCT_TEXTS) },
  { name: "time", type: "number", cell: (row) => Date.UTC(2020, 0) + row * STEP_MS },
];

interface Timed {
  formula: Formula;
  carry: Carry;
  ms: number;
}

/** Each page is made once, and each formula gets a fresh pool of its texts. */
async function nsPerRow(formulas: Formula[], size: number): Promise<number[]> {
  const timed = formulas.map((formula): Timed => ({ formula, carry: new Map(), ms: 0 }));
  for (let first = 0; first < size; first += MAX_DERIVATION_INTVLS) {
    const length = Math.min(MAX_DERIVATION_INTVLS, size - first);
    await exclusively(async () => {
      const variables = VARIABLES.map(({ cell }) => inCore(new Float64Array(length).map((_, i) => cell(first + i))));
      for (const entry of timed) await scratchAcrossAwaits(() => timePage(entry, variables));
    });
  }
  return timed.map(({ ms }) => (ms * 1e6) / size);
}

async function timePage(entry: Timed, variables: Float64Array[]): Promise<void> {
  const times = variables.at(-1) as Float64Array;
  const pool = new TextPool();
  for (const text of [...LABELS, ...DOCUMENTS]) pool.numberOf(text);
  const started = performance.now();
  const { result } = await evaluateFormula(entry.formula, {
    times,
    ends: () => times,
    lasts: () => times,
    variables,
    allowNulls: true,
    pool,
    zone: "Europe/London",
    references,
    carry: entry.carry,
    feedback: null,
  });
  entry.ms += performance.now() - started;
  assert(Number.isFinite(result.at(-1)), `${entry.formula.text} gives a value`);
}

export const functions: Section = {
  name: "functions",
  async measure() {
    const formulas = FUNCTIONS.map((declared) => compileFormula(exampleCall(declared), VARIABLES, SCOPE));
    const onMany = await nsPerRow(formulas, MANY_ROWS);
    const onFew: number[][] = [];
    for (let run = 0; run < RUNS_ON_FEW; run++) onFew.push(await nsPerRow(formulas, FEW_ROWS));

    const rounded = (ns = Number.NaN) => Number(ns.toFixed(1));
    const table = formulas.map(({ text }, i) => {
      const sorted = onFew.map((run) => run[i] as number).sort((a, b) => a - b);
      return [text, { "ns a row of 1,000": rounded(sorted[RUNS_ON_FEW >> 1]), "of 10,000,000": rounded(onMany[i]) }];
    });
    console.log(`Text is computed once for each distinct input: ${DISTINCT_TEXTS} texts, ${DISTINCT_NUMBERS} numbers.`);
    console.table(Object.fromEntries(table));
    return [];
  },
};
