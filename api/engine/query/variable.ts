// A read is checked as if it were a variable of a derived column, so the two have the same defaults and refusals.
import assert from "node:assert";
import { Refusal } from "../../errors.ts";
import { checkVariable } from "../../language/check/variables.ts";
import { isFiner } from "../../language/check/windows.ts";
import type { Catalog, Column, Variable } from "../../language/definitions.ts";
import { didYouMean, Mistake } from "../../language/mistakes.ts";
import type { VariableSyntax, Word } from "../../language/syntax/tree.ts";
import { BUILT_IN_CYCLES, type Cycle, inAnchorYear, meanLengthMs } from "../../time/cycles.ts";
import { shown } from "../model/names.ts";

export interface RollupOptions {
  cycle?: string | null;
  function?: string | null;
  per?: string | null;
  fill?: boolean;
}

function cycleNamed({ cycles }: Catalog, name: string): Cycle {
  const cycle = BUILT_IN_CYCLES.get(name) ?? cycles.get(name);
  if (cycle) return cycle;
  const hint = didYouMean(name, [...BUILT_IN_CYCLES.keys(), ...cycles.keys()]);
  throw new Refusal("NOT_FOUND", `no cycle ${shown(name)}${hint}`);
}

const word = (text: string): Word => ({ text, offset: 0 });
const option = <Value>(value: Value) => ({ offset: 0, value });

export function variableOn(catalog: Catalog, input: Column, asked: RollupOptions): Variable {
  const cycle =
    asked.cycle == null ? input.cycle : inAnchorYear(cycleNamed(catalog, asked.cycle), input.template.anchorYear);
  if (cycle && input.cycle && meanLengthMs(cycle) < meanLengthMs(input.cycle)) {
    const message = `'${cycle.name}' is shorter than the '${input.cycle.name}' of \`${input.name}\`; ask for that or a longer cycle`;
    throw new Refusal("BAD_VALUE", message);
  }
  if (asked.per != null && asked.function == null) {
    throw new Refusal("BAD_VALUE", "`per` goes with `function: INTEGRAL`; add that, or remove it");
  }
  // Without a cycle, intervals are read as they are, whatever the column's ROLLUP.
  const rollup = asked.function ?? (asked.cycle == null && input.cycle ? "LAST" : null);
  // A variable is refused for this too, but in the words of DDL, which a query cannot use.
  if (
    cycle &&
    input.kind !== "POINT" &&
    isFiner(input, cycle) &&
    !rollup &&
    !input.rollup &&
    (input.cycle || !asked.fill)
  ) {
    const message = `one '${cycle.name}' can hold several samples of \`${input.name}\`, which has no ROLLUP; add a function, such as \`function: LAST\``;
    throw new Refusal("BAD_VALUE", message);
  }
  const options: VariableSyntax["options"] = {
    FUNCTION: rollup === null ? undefined : option(word(rollup)),
    PER: asked.per == null ? undefined : option(word(asked.per)),
    FILL_FORWARD: asked.fill ? option(undefined) : undefined,
  };
  const name = word(input.name);
  const syntax: VariableSyntax = { name, source: { kind: "own", stream: name }, options };
  const names = {
    cycle: ({ text }: Word) => cycleNamed(catalog, text),
    filter: () => assert.fail("a read has no time filter"),
  };
  try {
    return checkVariable(names, { syntax, path: [], input }, { ...input, cycle });
  } catch (error) {
    throw error instanceof Mistake ? new Refusal("BAD_VALUE", error.message) : error;
  }
}
