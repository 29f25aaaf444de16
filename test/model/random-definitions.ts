// Random derived columns. fast-check draws and shrinks plain choices; they become a definition once the schema is known.
import fc from "fast-check";
import { type Cycle, isShorter } from "./cycles.ts";
import { cycleOf, readingOf } from "./defaults.ts";
import type { Column, DerivedColumn, Fan, Hop, Rollup, Schema, Variable } from "./definitions.ts";
import { isDerived, isVia, templatesOf } from "./definitions.ts";
import { FORMULAS, VARIABLE_NAMES } from "./formulas.ts";

export type Drawn<A> = A extends fc.Arbitrary<infer T> ? T : never;

/** Stands for one item of a list that is not known yet. No item is simpler than another, so it never shrinks. */
export const choice = fc.noShrink(fc.noBias(fc.nat(839)));

export const pick = <T>(items: readonly T[], index: number) => items[index % items.length];

/** Left out as often as not, and when shrinking. */
export const optional = <T>(arbitrary: fc.Arbitrary<T>) =>
  fc.oneof({ withCrossShrink: true }, fc.constant(undefined), arbitrary);

const ROLLUPS: Rollup[] = ["SUM", "AVG", "MIN", "MAX", "FIRST", "LAST"];
const COUNTS: Rollup[] = ["NONGAPCOUNT", "INTVLCOUNT", "GAPCOUNT"];
const VALUE_FANS: Fan[] = ["SUM", "AVG", "MIN", "MAX"];
const FANS: Fan[] = ["SUM", ...VALUE_FANS, "NONE", "CARDINALITYCOUNT", "NONNULLCARDINALITYCOUNT"];

export const rollupChoice = optional(fc.constantFrom(...ROLLUPS));

const variableChoices = fc.record({
  source: fc.constantFrom("own", "path", "path", "path", "path", "path", "fixed"),
  hops: fc.oneof(fc.tuple(choice), fc.array(choice, { minLength: 1, maxLength: 3 })),
  stream: choice,
  cycle: optional(optional(choice)),
  function: choice,
  namesFunction: fc.boolean(),
  fan: choice,
  fansOneTarget: optional(fc.boolean()),
  requireAll: optional(fc.boolean()),
  fill: optional(fc.boolean()),
  fillsIfAsked: fc.boolean(),
});

export const columnChoices = fc.record({
  kind: optional(choice),
  rollup: rollupChoice,
  variables: fc.array(variableChoices, { minLength: 1, maxLength: 3 }),
  formula: choice,
  allowNulls: fc.boolean(),
  arrival: optional(fc.constantFrom("ANY_ARRIVE" as const, "ALL_ARRIVE" as const)),
  readsItself: fc.boolean(),
});

type VariableChoices = Drawn<typeof variableChoices>;

function hopsFrom(schema: Schema, here: string): Hop[] {
  return schema.flatMap(({ template, name: link, references }): Hop[] => [
    ...(references === here ? [{ kind: "reverse" as const, template, link }] : []),
    ...(references && template === here ? [{ kind: "forward" as const, template: references, link }] : []),
  ]);
}

function pathOf(schema: Schema, origin: string, { source, hops }: VariableChoices): Hop[] {
  if (source === "own") return [];
  if (source === "fixed") return [{ kind: "fixed", template: pick(templatesOf(schema), hops[0]), id: "1" }];
  const path: Hop[] = [];
  for (const hop of hops) path.push(pick(hopsFrom(schema, path.at(-1)?.template ?? origin), hop));
  return path;
}

/** Derived columns read only those whose names sort earlier, so that no edit makes a loop of columns. */
function sourceOf(schema: Schema, column: Column, cycles: Cycle[], choices: VariableChoices) {
  const path = pathOf(schema, column.template, choices);
  const there = schema.filter(({ template }) => template === (path.at(-1)?.template ?? column.template));
  const numbers = there.filter((each) => !each.references && (!isDerived(each) || each.name < column.name));
  const numericLinks = there.filter((each) => each.references && each.type === "LONG" && !each.kind);
  const input = pick([...numbers, ...numbers.filter(isDerived), ...numbers, ...numericLinks], choices.stream);
  const inputCycle = cycleOf(schema, input);
  const windows = cycles.filter((cycle) => !inputCycle || !isShorter(cycle, inputCycle));
  return { path, stream: input.name, cycle: choices.cycle === undefined ? undefined : pick(windows, choices.cycle) };
}

/** Gives a variable the chosen options that suit it, and those without which it would be refused. */
function addOptions(schema: Schema, column: Column, variable: Variable, choices: VariableChoices) {
  const outputCycle = cycleOf(schema, column);
  if (variable.cycle && outputCycle && isShorter(variable.cycle, outputCycle)) variable.cycle = undefined;
  const mayHaveSeveral = variable.path.some((hop) => hop.kind === "reverse");
  if (mayHaveSeveral || (isVia(variable) && choices.fansOneTarget)) variable.fan = pick(FANS, choices.fan);
  variable.requireAll = choices.requireAll && VALUE_FANS.includes(variable.fan ?? "NONE");
  variable.fill = choices.fill;

  const { input, inputCycle, cycle } = readingOf(schema, column, variable);
  const takesFunction = cycle !== undefined && variable.fan !== "CARDINALITYCOUNT";
  const namesFunction = takesFunction && choices.namesFunction;
  if (variable.fan === "SUM" && !namesFunction && !input.rollup) variable.fill ??= choices.fillsIfAsked;
  if (namesFunction || !readingOf(schema, column, variable).function) {
    const functions = [...ROLLUPS, ...COUNTS.slice(0, inputCycle ? 3 : 1), "SUM" as const];
    variable.function = input.references ? "LAST" : pick(functions, choices.function);
  }
}

/** `schema` must not hold the column yet. */
export function derivedColumn(
  schema: Schema,
  { template, name }: { template: string; name: string },
  cycles: Cycle[],
  choices: Drawn<typeof columnChoices>,
): DerivedColumn {
  const { rollup, allowNulls, arrival } = choices;
  const kinds = [...cycles, "REGULAR" as const, "REGULAR" as const];
  const variables: Variable[] = [];
  const formula = pick(FORMULAS[choices.variables.length - 1], choices.formula);
  const kind = choices.kind === undefined ? undefined : pick(kinds, choices.kind);
  const column: DerivedColumn = {
    template,
    name,
    type: "DOUBLE",
    kind,
    rollup,
    derivation: { formula, variables, allowNulls, arrival },
  };
  for (const [i, each] of choices.variables.entries()) {
    variables.push({ name: VARIABLE_NAMES[i], ...sourceOf(schema, column, cycles, each) });
  }

  const treeHops = hopsFrom(schema, template).filter((hop) => hop.template === template);
  if (choices.readsItself && variables.length > 1 && treeHops.length > 0) {
    column.kind ??= cycleOf(schema, column) ?? "REGULAR";
    variables[1] = { name: variables[1].name, path: [pick(treeHops, choices.variables[1].hops[0])], stream: name };
  }
  for (const [i, each] of choices.variables.entries()) addOptions([...schema, column], column, variables[i], each);
  return column;
}

/** An edit to one column can leave those that read it with options that are refused, or that have no stated meaning. */
export function isSound(schema: Schema): boolean {
  return schema.filter(isDerived).every((column) =>
    column.derivation.variables.every((variable) => {
      const { input, inputCycle, cycle, function: rollup, fan } = readingOf(schema, column, variable);
      const isWindowTooShort = [inputCycle, cycleOf(schema, column)].some(
        (each) => each && cycle && isShorter(cycle, each),
      );
      const countsIntervals = rollup === "INTVLCOUNT" || rollup === "GAPCOUNT";
      const guessesFill = fan === "SUM" && !variable.function && !input.rollup && variable.fill === undefined;
      return (
        rollup && !isWindowTooShort && !guessesFill && (inputCycle || !countsIntervals) && (cycle || !variable.function)
      );
    }),
  );
}
