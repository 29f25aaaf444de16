// The slow, obvious model: every derived stream from nothing, row by row. It shares no code with the product.
import { isDeepStrictEqual } from "node:util";
import { intervalAt } from "./cycles.ts";
import { readingsOf } from "./defaults.ts";
import { type Column, type DerivedColumn, isDerived, type Scope, type Value } from "./definitions.ts";
import { type Input, inputFor, type Readable } from "./inputs.ts";
import { follow, type Linked, leadsBack } from "./links.ts";
import { cellsOf, ownPast } from "./offsets.ts";
import { type Feed, feedOf } from "./pieces.ts";
import { progressOf, reachWhileLinked, rowsOf, upTo } from "./rows.ts";
import type { Span } from "./spans.ts";
import { type Component, lookup, namedZone, type Ref, type Store, streamGrid } from "./store.ts";
import type { Row } from "./variable.ts";

export interface Outcome {
  samples: Readable["samples"];
  state: string;
  calculatedUpTo: number | null;
}

type Result = Outcome & Readable;

type Results = Map<Column, Map<Component, Result>>;

const MAX_ROUNDS = 1000;

function fits({ min = -Infinity, max = Infinity }: Column, value: Value) {
  return typeof value === "number" ? Number.isFinite(value) && min <= value && value <= max : value !== null;
}

function evaluate(store: Store, column: DerivedColumn, zone: string, feeds: Feed[], rows: Row[]) {
  const { formula, allowNulls } = column.derivation;
  const known = feeds.map((feed) => (feed.role === "own past" ? [] : cellsOf(feed, rows)));
  const samples: Outcome["samples"] = [];
  let hasFailed = false;
  let scope: Scope | undefined;
  for (const [i, row] of rows.entries()) {
    const cells = feeds.map((feed, v) => known[v][i] ?? ownPast(feed, row, samples));
    const values = cells.map(({ value }, v) => value ?? feeds[v].default ?? null);
    scope = { ...row, values, zone, previous: scope, lookup: (...request) => lookup(store, ...request) };
    const isAmbiguous = cells.some((cell) => cell.isAmbiguous);
    hasFailed ||= isAmbiguous;
    const value = isAmbiguous || (values.includes(null) && !allowNulls) ? null : formula.evaluate(scope);
    if (fits(column, value)) samples.push([row.time, value]);
    else if (column.kind === "POINT") samples.push([row.time, null]);
  }
  return { samples, hasFailed };
}

/** A point's readers see all its rows, gaps too, but it shows only the last. */
const shown = (column: Column, samples: Outcome["samples"]) =>
  column.kind === "POINT" ? samples.slice(-1).filter(([, value]) => value !== null) : samples;

/** Whether the links through which a column reads itself lead back to the component, and when. */
function loopOf(store: Store, column: DerivedColumn, component: Component) {
  const readings = readingsOf(store.schema, column).filter(({ input, path }) => input === column && path.length > 0);
  const isInterval = streamGrid(store, column, component.id) !== undefined;
  const widened = ({ splits, windows }: Input, { from, to }: Span): Span => {
    if (!splits || !windows || !isInterval) return { from, to };
    return { from: intervalAt(windows, from).from, to: to === Infinity ? to : intervalAt(windows, to - 1).to };
  };
  const loopsWith = (spanOf: typeof widened) =>
    leadsBack(component, (from): Linked[] =>
      readings
        .map((reading) => inputFor(store, from, reading))
        .flatMap((input) =>
          input.targets.map((target) => ({ ...target, spans: target.spans.map((span) => spanOf(input, span)) })),
        ),
    );
  if (loopsWith(widened)) return "at one time";
  return loopsWith(() => ({ from: -Infinity, to: Infinity })) ? "across times" : undefined;
}

function deriveStream(store: Store, column: DerivedColumn, component: Component, results: Results): Result {
  const loop = loopOf(store, column, component);
  if (loop === "at one time") return { samples: [], state: "FAILED", calculatedUpTo: null, reach: undefined };

  const inputs = readingsOf(store.schema, column).map((reading) => {
    const input = inputFor(store, component, reading, results.get(reading.input));
    if (loop && reading.input === column) for (const target of input.targets) target.reach = reachWhileLinked(target);
    return input;
  });
  const grid = streamGrid(store, column, component.id);
  const { reach, isWaiting } = progressOf(store, column.derivation, inputs, grid);
  const state = isWaiting ? "WAITING" : "UP_TO_DATE";
  if (!reach) return { samples: [], state, calculatedUpTo: null, reach };

  const calculatedUpTo = upTo(reach);
  const feeds = inputs.map((input) =>
    feedOf(input, calculatedUpTo, column.derivation.untilNow && !input.lag ? store.now : Infinity),
  );
  const zone = namedZone(store, component.template, component.id) ?? "UTC";
  const { samples, hasFailed } = evaluate(store, column, zone, feeds, rowsOf(store, column, feeds, grid, reach));
  return {
    samples,
    state: hasFailed ? "FAILED" : state,
    calculatedUpTo,
    reach: grid ? reach : { last: calculatedUpTo, isEnd: false },
  };
}

/** A column that reads itself through links is derived again and again, starting from no rows, until nothing changes. */
function deriveColumn(store: Store, column: DerivedColumn, results: Results) {
  if (results.has(column)) return;
  const precedents = readingsOf(store.schema, column).flatMap(({ role, input }) => (role === "own past" ? [] : input));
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

/** Whether the stream reads a failed one, at any depth. */
function readsFailed(
  store: Store,
  results: Results,
  column: Column,
  component: Component,
  seen = new Set<Result>(),
): boolean {
  const result = results.get(column)?.get(component);
  if (!result || !isDerived(column) || seen.has(result)) return false;
  seen.add(result);
  return readingsOf(store.schema, column).some(({ input, path }) =>
    follow(store, component, path).some(
      (target) =>
        results.get(input)?.get(target.component)?.state === "FAILED" ||
        readsFailed(store, results, input, target.component, seen),
    ),
  );
}

/** Every derived stream, each column after those that it reads. */
export function deriveAll(store: Store): { ref: Ref; column: Column; outcome: Outcome }[] {
  const results: Results = new Map();
  for (const column of store.schema.filter(isDerived)) deriveColumn(store, column, results);
  return [...results].flatMap(([column, streams]) =>
    [...streams].map(([component, { samples, state, calculatedUpTo }]) => ({
      ref: { template: column.template, component: component.id, stream: column.name },
      column,
      outcome: {
        samples: shown(column, samples),
        state: state === "UP_TO_DATE" && readsFailed(store, results, column, component) ? "WAITING" : state,
        calculatedUpTo,
      },
    })),
  );
}
