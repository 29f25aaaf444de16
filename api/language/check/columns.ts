import type { Cycle } from "../../time/cycles.ts";
import type { Column, Template } from "../definitions.ts";
import { Mistake } from "../mistakes.ts";
import { rollupOf } from "./rollups.ts";
import type { Scope } from "./scope.ts";
import type { Reading } from "./sources.ts";
import { cycleNamed, typeNamed } from "./words.ts";

/** What a column says about itself, without reading any other. */
export function declareColumn(scope: Scope, template: Template): Column {
  const { name, clauses } = scope.syntax;
  const type = typeNamed(scope.syntax.type);
  if (clauses.REFERENCES && clauses.DERIVED) {
    throw new Mistake("a derived stream cannot be a link; remove REFERENCES or DERIVED", clauses.REFERENCES.offset);
  }
  if (clauses.REFERENCES && type !== "STRING" && type !== "LONG") {
    throw new Mistake(
      `a link holds an id, so make \`${name.text}\` STRING or LONG, not ${type}`,
      scope.syntax.type.offset,
    );
  }
  return {
    id: scope.id,
    name: name.text,
    template,
    type,
    kind: clauses.INTERVAL ? "INTERVAL" : "REGULAR",
    cycle: clauses.INTERVAL ? cycleNamed(clauses.INTERVAL.value) : null,
    snap: Boolean(clauses.SNAP),
    rollup: null,
    rollupPerMs: null,
    min: null,
    max: null,
    values: null,
    counter: null,
    unit: clauses.UNIT?.value.text ?? null,
    references: clauses.REFERENCES ? scope.table(clauses.REFERENCES.value) : null,
    derivation: null,
  };
}

/** Sets what hangs on the column's kind, which a derived column may take from its inputs. */
export function completeColumn({ syntax: { clauses } }: Scope, column: Column, readings: Reading[]): void {
  if (!clauses.REGULAR) column.cycle ??= firstCycle(readings);
  if (column.cycle) column.kind = "INTERVAL";
  if (clauses.ROLLUP) column.rollup = rollupOf(clauses.ROLLUP.value, column);
}

function firstCycle(readings: Reading[]): Cycle | null {
  for (const { syntax, input } of readings) {
    if (syntax.options.CYCLE) return cycleNamed(syntax.options.CYCLE.value);
    if (input.cycle) return input.cycle;
  }
  return null;
}
