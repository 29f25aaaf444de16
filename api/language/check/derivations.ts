import type { Column, Derivation, Variable } from "../definitions.ts";
import { compileFormula } from "../formula/compile.ts";
import { type Formula, formulaTypeOf } from "../formula/formula.ts";
import { Mistake } from "../mistakes.ts";
import type { ColumnSyntax, Word } from "../syntax/tree.ts";
import { fingerprintOf } from "./fingerprint.ts";
import type { Reading } from "./sources.ts";
import { checkVariable, typeOfVariable } from "./variables.ts";

const TYPE_FOR = { number: "DOUBLE", boolean: "BOOLEAN", text: "STRING" };

/** Null for a written column. The columns that it reads must be checked already. */
export function checkDerivation({ clauses }: ColumnSyntax, column: Column, readings: Reading[]): Derivation | null {
  if (!clauses.DERIVED) return null;
  const [first] = readings;
  if (!first) {
    throw new Mistake("a derived column needs a variable: DEPENDS ON (name FROM stream)", clauses.DERIVED.offset);
  }
  if (!clauses.AS && readings.length > 1) {
    throw new Mistake("say how the variables combine: DERIVED AS 'formula'", clauses.DERIVED.offset);
  }
  const variables = readings.map((reading) => checkVariable(reading, column));
  const derivation = {
    formula: checkFormula(clauses.AS?.value ?? first.syntax.name, variables, column),
    variables,
    allowNulls: Boolean(clauses.ALLOW_NULLS),
    arrival: clauses.ANY_ARRIVE ? "ANY_ARRIVE" : "ALL_ARRIVE",
    effective: null,
  } as const;
  return {
    ...derivation,
    rank: 1 + Math.max(...variables.map(({ input }) => input.derivation?.rank ?? 0)),
    fingerprint: fingerprintOf(column, derivation),
  };
}

function checkFormula(source: Word, variables: Variable[], column: Column): Formula {
  const formula = compileQuoted(source, variables);
  if (formula.type === "null" || formula.type === formulaTypeOf(column.type)) return formula;
  throw new Mistake(
    `\`${column.name}\` is ${column.type}, but its formula's type is ${formula.type}; ` +
      `change the formula, or make the column ${TYPE_FOR[formula.type]}`,
    source.offset,
  );
}

function compileQuoted({ text, offset }: Word, variables: Variable[]): Formula {
  const declared = variables.map((variable) => ({ name: variable.name, type: typeOfVariable(variable) }));
  try {
    return compileFormula(text, declared);
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    const asWritten = `'${text.slice(0, error.offset).replaceAll("'", "''")}`;
    throw new Mistake(error.message, offset + asWritten.length);
  }
}
