import type { Column, Derivation, Variable } from "../definitions.ts";
import { Mistake } from "../mistakes.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { checkFormula } from "./formulas.ts";
import { timeOf } from "./literals.ts";
import type { Scope } from "./scope.ts";
import { checkScript } from "./scripts.ts";
import { offsetsOwnPast, type Reading } from "./sources.ts";
import { spreadIntoWholeNumbers } from "./spreading.ts";
import { checkVariable } from "./variables.ts";

/** Null for a written column. The other columns that it reads must be checked already. */
export function checkDerivation(scope: Scope, column: Column, readings: Reading[]): Derivation | null {
  const { DERIVED, AS, ALLOW_NULLS, ANY_ARRIVE, UNTIL, EFFECTIVE, SCHEDULE } = scope.syntax.clauses;
  if (!DERIVED) return null;
  checkHasRows(scope, column, readings, DERIVED.offset);
  const { script: written } = scope.syntax;
  const source = AS?.value ?? (readings.length === 1 ? readings[0]?.syntax.name : undefined);
  if (!source && !written) throw new Mistake("say how its value is computed: DERIVED AS 'formula'", DERIVED.offset);
  const isSeries = Boolean(written?.clauses.SERIES);
  const rows = isSeries ? { ...column, cycle: null } : column;
  const variables = readings.map((reading) => checkVariable(scope, reading, rows));
  for (const variable of UNTIL && rows.cycle ? variables : []) {
    variable.agesByClock = variable.fillForward && variable.maxAgeMs !== null && variable.lag === 0;
  }
  // The latest change of a point may lie ahead, so only the clock can say which one is current.
  const followsPoints = column.kind === "POINT" && variables.every(({ input }) => input.kind === "POINT");
  const formula = source && !written ? checkFormula(scope, source, variables, column) : null;
  const spread = spreadIntoWholeNumbers(column, formula, variables);
  if (spread >= 0) variables[spread] = keptWhole(scope, readings[spread] as Reading, column);
  const derivation = {
    formula,
    script: written ? checkScript(scope, written, column, readings, variables) : null,
    variables,
    allowNulls: Boolean(ALLOW_NULLS),
    arrival:
      UNTIL || readings.length === 0 || followsPoints
        ? "UNTIL_NOW"
        : ANY_ARRIVE || isSeries
          ? "ANY_ARRIVE"
          : "ALL_ARRIVE",
    effective: EFFECTIVE ? timeOf(EFFECTIVE.value, column.template.zone) : null,
  } as const;
  // A spread that comes first would give each catalog's objects a new hidden class, and V8 would recompile the deriver.
  return {
    schedule: SCHEDULE ? scope.cycle(SCHEDULE.value) : null,
    // The column's own derivation is not set yet, so reading itself adds nothing.
    rank: 1 + Math.max(0, ...variables.map(({ input }) => input.derivation?.rank ?? 0)),
    fingerprint: fingerprintOf(column, derivation),
    ...derivation,
  };
}

/** Shares would not fit the column, so a stored one runs as if it said `NO_SPREAD`. */
function keptWhole(scope: Scope, reading: Reading, column: Column): Variable {
  const { name, options } = reading.syntax;
  const fix = `give \`${name.text}\` NO_SPREAD, or make the column DOUBLE`;
  scope.object(
    `\`${column.name}\` holds whole numbers, but \`${name.text}\` is spread over time in fractions; ${fix}`,
    name.offset,
  );
  const NO_SPREAD = { offset: name.offset, value: undefined };
  return checkVariable(
    scope,
    { ...reading, syntax: { ...reading.syntax, options: { ...options, NO_SPREAD } } },
    column,
  );
}

/** Rows come from another stream, or from the clock. */
function checkHasRows({ syntax: { clauses } }: Scope, column: Column, readings: Reading[], offset: number): void {
  if (readings.some((reading) => !offsetsOwnPast(reading, column))) return;
  if (readings.length === 0 && !column.cycle) {
    throw new Mistake(
      "a derived column needs a variable: DEPENDS ON (name FROM stream); " +
        "or, to have a row for each interval up to the clock, INTERVAL BASE_CYCLE",
      offset,
    );
  }
  if (readings.length > 0 && !(column.cycle && clauses.UNTIL && clauses.EFFECTIVE)) {
    throw new Mistake(
      `\`${column.name}\` reads only its own past, so nothing makes its rows; ` +
        "add another variable, or give it INTERVAL BASE_CYCLE, EFFECTIVE and UNTIL NOW",
      offset,
    );
  }
}
