// The slow, obvious model: every derived stream from nothing, row by row. It shares no code with the product.
import { isDeepStrictEqual } from "node:util";
import { intervalAt } from "./cycles.ts";
import { cycleOf, type Reading, readingOf } from "./defaults.ts";
import { type Column, type Derivation, type DerivedColumn, inputOf, isDerived } from "./definitions.ts";
import { follow, isOnLoop, type Linked } from "./links.ts";
import { progressOf, rowsOf, upTo } from "./rows.ts";
import { type Component, type Ref, type Store, writtenSamples } from "./store.ts";
import { type Input, membersOf, type Reach, type Row, type Target, valueIn } from "./variable.ts";

export interface Outcome {
  samples: [time: number, value: number][];
  state: "UP_TO_DATE" | "WAITING" | "FAILED";
  calculatedUpTo: number | null;
}

interface Result extends Outcome {
  /** As the streams that read it see it. */
  reach: Reach | undefined;
}

type Results = Map<Column, Map<Component, Result>>;

const MAX_ROUNDS = 1000;

function targetOf(linked: Linked, { input, inputCycle }: Reading, results: Results): Target {
  const result = results.get(input)?.get(linked.component);
  const stored = isDerived(input) ? (result?.samples ?? []) : writtenSamples(linked.component, input.name);
  const samples = stored.map(([time, value]) => ({
    time,
    last: inputCycle ? intervalAt(inputCycle, time).to - 1 : time,
    value: value === null ? null : Number(value),
  }));
  const newest = samples.at(-1);
  const reach = isDerived(input) ? result?.reach : newest && { last: newest.last, isEnd: inputCycle !== undefined };
  return { ...linked, samples, reach };
}

const isAmbiguous = (inputs: Input[], row: Row) =>
  inputs.some((input) => input.fan === "NONE" && membersOf(input, row).length > 1);

function evaluate(derivation: Derivation, inputs: Input[], row: Row): number | null {
  if (isAmbiguous(inputs, row)) return null;
  const values = inputs.map((input) => valueIn(input, row));
  if (values.includes(null) && !derivation.allowNulls) return null;
  const value = derivation.formula.evaluate(...values);
  return Number.isFinite(value) ? value : null;
}

function deriveStream(store: Store, column: DerivedColumn, component: Component, results: Results): Result {
  const readings = column.derivation.variables.map((variable) => readingOf(store.schema, column, variable));
  const pathsToItself = readings.filter(({ input }) => input === column).map(({ path }) => path);
  if (isOnLoop(store, component, pathsToItself)) {
    return { samples: [], state: "FAILED", calculatedUpTo: null, reach: undefined };
  }

  const inputs = readings.map((reading) => ({
    ...reading,
    targets: follow(store, component, reading.path).map((linked) => targetOf(linked, reading, results)),
  }));
  const cycle = cycleOf(store.schema, column);
  const { reach, isWaiting } = progressOf(column.derivation, inputs, cycle);
  const rows = rowsOf(inputs, cycle, reach);
  const hasFailed = rows.some((row) => isAmbiguous(inputs, row));
  return {
    samples: rows.flatMap((row): Outcome["samples"] => {
      const value = evaluate(column.derivation, inputs, row);
      return value === null ? [] : [[row.time, value]];
    }),
    state: hasFailed ? "FAILED" : isWaiting ? "WAITING" : "UP_TO_DATE",
    calculatedUpTo: reach ? upTo(reach) : null,
    reach: reach && (cycle ? reach : { last: upTo(reach), isEnd: false }),
  };
}

/** A column that reads itself is derived again and again, starting from no rows, until nothing changes. */
function deriveColumn(store: Store, column: DerivedColumn, results: Results) {
  if (results.has(column)) return;
  const precedents = column.derivation.variables.map((variable) => inputOf(store.schema, column, variable));
  for (const each of precedents) if (each !== column && isDerived(each)) deriveColumn(store, each, results);

  const components = store.components.filter(({ template }) => template === column.template);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const before = [...(results.get(column)?.values() ?? [])];
    const after = new Map(components.map((each) => [each, deriveStream(store, column, each, results)]));
    results.set(column, after);
    if (!precedents.includes(column) || isDeepStrictEqual(before, [...after.values()])) return;
  }
  throw new Error(`The model's ${column.template}.${column.name} never comes to rest.`);
}

/** Every derived stream, each column after those that it reads. */
export function deriveAll(store: Store): { ref: Ref; outcome: Outcome }[] {
  const results: Results = new Map();
  for (const column of store.schema.filter(isDerived)) deriveColumn(store, column, results);
  return [...results].flatMap(([column, streams]) =>
    [...streams].map(([component, { samples, state, calculatedUpTo }]) => ({
      ref: { template: column.template, component: component.id, stream: column.name },
      outcome: { samples, state, calculatedUpTo },
    })),
  );
}
