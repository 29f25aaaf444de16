import type { Cycle } from "../../time/cycles.ts";
import type { Column, Template } from "../definitions.ts";
import { Mistake } from "../mistakes.ts";
import { constraintsOf } from "./constraints.ts";
import { rollupOf } from "./rollups.ts";
import type { Scope } from "./scope.ts";
import { offsetsOwnPast, type Reading } from "./sources.ts";
import { typeNamed } from "./words.ts";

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
    kind: clauses.INTERVAL ? "INTERVAL" : clauses.POINT ? "POINT" : "REGULAR",
    cycle: clauses.INTERVAL ? scope.cycle(clauses.INTERVAL.value) : null,
    snap: Boolean(clauses.SNAP),
    rollup: null,
    rollupPerMs: null,
    ...constraintsOf(scope, type),
    unit: clauses.UNIT?.value.text ?? null,
    references: clauses.REFERENCES ? scope.table(clauses.REFERENCES.value) : null,
    optional: Boolean(clauses.OPTIONAL) || clauses.REFERENCES?.value.text === template.name,
    derivation: null,
    ddl: scope.syntax.text,
  };
}

/** Sets what hangs on the column's kind, which a derived column may take from its inputs. */
export function completeColumn(scope: Scope, column: Column, readings: Reading[]): void {
  const { REGULAR, POINT, ROLLUP, PER } = scope.syntax.clauses;
  if (!REGULAR && !POINT)
    column.cycle ??= firstCycle(
      scope,
      readings.filter((each) => !offsetsOwnPast(each, column)),
    );
  if (column.cycle) column.kind = "INTERVAL";
  if (ROLLUP) Object.assign(column, rollupOf(scope, ROLLUP.value, PER?.value, column));
}

function firstCycle(scope: Scope, readings: Reading[]): Cycle | null {
  for (const { syntax, input } of readings) {
    if (syntax.options.CYCLE) return scope.cycle(syntax.options.CYCLE.value);
    if (input.cycle) return input.cycle;
  }
  return null;
}
