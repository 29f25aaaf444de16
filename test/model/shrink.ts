// Makes a failing script smaller, one cut at a time, for as long as it still fails in the same way.
import { type Column, type Derivation, isDerived, precedentsOf, type Variable } from "./definitions.ts";
import { PLAIN, VARIABLE_NAMES, WITH_TEXT } from "./formulas.ts";
import type { Failure } from "./play.ts";
import { type Script, scriptText } from "./script.ts";
import { isSound } from "./soundness.ts";
import { applyStep, newStore, type Step } from "./store.ts";
import { isValidStep } from "./valid-steps.ts";

type Cuts = (script: Script) => Script[];

/** The list without each half, then each quarter, and so on down to each item. */
function shorter<T>(items: T[]): T[][] {
  const lists = [];
  for (let size = Math.ceil(items.length / 2); size > 0; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let from = 0; from < items.length; from += size) lists.push(items.toSpliced(from, size));
  }
  return lists;
}

const withoutEach = <T extends object>(item: T, keys: (keyof T)[]): T[] =>
  keys.filter((key) => item[key] !== undefined).map((key) => ({ ...item, [key]: undefined }));

const changingEach = <T>(items: T[], simpler: (item: T) => T[]): T[][] =>
  items.flatMap((item, i) => simpler(item).map((each) => items.with(i, each)));

function simplerVariables(variable: Variable): Variable[] {
  const { path } = variable;
  return [
    ...(path.length > 0 ? [{ ...variable, path: [], fan: undefined, requireAll: undefined }] : []),
    ...(path.length > 1 ? [{ ...variable, path: path.slice(-1) }] : []),
    ...withoutEach(variable, [
      "filter",
      "lag",
      "maxAgeMs",
      "default",
      "requireAll",
      "fan",
      "cycle",
      "function",
      "fill",
      "spread",
    ]),
  ];
}

function simplerColumns(column: Column): Column[] {
  const plainer = withoutEach(column, ["rollup", "min", "max", "wraps", "restarts", "maxRate", "kind"]);
  if (!isDerived(column)) return plainer;
  const { derivation } = column;
  const { variables, formula } = derivation;
  const fewer = variables.map((_, i) =>
    variables.toSpliced(i, 1).map((each, v) => ({ ...each, name: VARIABLE_NAMES[v] })),
  );
  const withSimplestFormula = (kept: Variable[]): Derivation[] => {
    const takes = kept.map((each) => formula.takes[variables.findIndex(({ path }) => path === each.path)]).join();
    const simplest = [...PLAIN, ...WITH_TEXT].find((each) => each.takes.join() === takes);
    return simplest ? [{ ...derivation, variables: kept, formula: simplest }] : [];
  };
  const derivations = [
    ...[...fewer, variables].flatMap(withSimplestFormula),
    ...(formula.alone ? [{ ...derivation, variables: variables.slice(0, 1), formula: formula.alone }] : []),
    ...withoutEach(derivation, ["allowNulls", "arrival", "effective", "untilNow"]),
    ...changingEach(variables, simplerVariables).map((changed) => ({ ...derivation, variables: changed })),
  ];
  const typed = (each: Derivation): Column => ({
    ...column,
    derivation: each,
    type: each.formula.gives === "text" ? "STRING" : "DOUBLE",
  });
  return [...derivations.map(typed), ...plainer];
}

function simplerSteps(step: Step): Step[] {
  if (step.kind === "write") return shorter(step.samples).map((samples) => ({ ...step, samples }));
  if (step.kind === "add" || step.kind === "alter") {
    return simplerColumns(step.column).map((column) => ({ ...step, column }));
  }
  return [];
}

/** Keeps one derived column and what it needs. */
const isolations: Cuts = (script) =>
  script.schema.filter(isDerived).map((column) => {
    const needed = new Set<Column | undefined>([column]);
    for (const each of needed)
      if (each) for (const precedent of precedentsOf(script.schema, each)) needed.add(precedent);
    return { ...script, schema: script.schema.filter((each) => needed.has(each)) };
  });

/** Moves an edit into the first schema, where the cuts to columns reach it. */
const hoistedEdits: Cuts = (script) =>
  script.steps.flatMap((step, i) => {
    if (step.kind !== "add" && step.kind !== "alter") return [];
    const { template, name } = step.column;
    const others = script.schema.filter((each) => each.template !== template || each.name !== name);
    return [{ ...script, schema: [...others, step.column], steps: script.steps.toSpliced(i, 1) }];
  });

/** The cuts that save most come first. */
const CUTS: Cuts[] = [
  (script) => [{ ...script, steps: script.steps.filter(({ kind }) => kind !== "settle") }],
  hoistedEdits,
  isolations,
  (script) => shorter(script.steps.slice(0, -1)).map((steps) => ({ ...script, steps })),
  (script) => script.schema.map((_, i) => ({ ...script, schema: script.schema.toSpliced(i, 1) })),
  (script) => changingEach(script.schema, simplerColumns).map((schema) => ({ ...script, schema })),
  (script) => changingEach(script.steps, simplerSteps).map((steps) => ({ ...script, steps })),
  (script) => withoutEach(script.zones, Object.keys(script.zones)).map((zones) => ({ ...script, zones })),
  (script) => withoutEach(script, ["maxIntervals"]),
];

/** Without the steps that a cut has left meaningless. Undefined if it has left the schema unsound. */
function mended(script: Script): Script | undefined {
  if (script.schema.length === 0 || !isSound(script.schema, script.zones)) return undefined;
  const store = newStore(script);
  const steps = script.steps.filter((step) => {
    const isValid = isValidStep(store, step);
    if (isValid) applyStep(store, step);
    return isValid;
  });
  return { ...script, steps: steps.at(-1)?.kind === "settle" ? steps : [...steps, { kind: "settle" }] };
}

export async function shrink(first: Failure, play: (script: Script) => Promise<Failure | undefined>, until: number) {
  let smallest = first;
  const tried = new Set([scriptText(first.script)]);
  async function stillFails(cut: Script) {
    const script = mended(cut);
    if (!script || tried.has(scriptText(script))) return false;
    tried.add(scriptText(script));
    const failure = await play(script);
    if (failure?.kind === first.kind) smallest = failure;
    return failure?.kind === first.kind;
  }

  for (let before: Failure | undefined; before !== smallest; ) {
    before = smallest;
    for (const cutsOf of CUTS) {
      let cuts = cutsOf(smallest.script);
      for (let i = 0; i < cuts.length && Date.now() < until; ) {
        if (await stillFails(cuts[i])) cuts = cutsOf(smallest.script);
        else i++;
      }
    }
  }
  return smallest;
}
