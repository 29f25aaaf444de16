// A formula in its place: compiled against its variables, and matched with its column's type.
import type { Column, Variable } from "../definitions.ts";
import { compileFormula } from "../formula/compile.ts";
import { type Formula, formulaTypeOf } from "../formula/formula.ts";
import { zoneArguments } from "../formula/zones.ts";
import { Mistake, OverLimit } from "../mistakes.ts";
import type { Word } from "../syntax/tree.ts";
import { typeOfVariable } from "./defaults.ts";
import type { Scope } from "./scope.ts";
import { zoneFlaw } from "./zones.ts";

export const TYPE_FOR = { number: "DOUBLE", boolean: "BOOLEAN", text: "STRING" } as const;

export function checkFormula(scope: Scope, source: Word, variables: Variable[], column: Column): Formula {
  const formula = compileQuoted(scope, source, variables, column);
  // It was compiled with the dropped ones in sight, so that these can tell a drop from a misspelling.
  for (const { name } of formula.cycles) scope.cycle({ text: name, offset: source.offset });
  for (const { name } of formula.filters) scope.filter({ text: name, offset: source.offset });
  for (const { zone, from } of zoneArguments(formula)) {
    const flaw = zone === null ? null : zoneFlaw(zone);
    if (flaw) scope.object(flaw, offsetInDdl(source, from));
  }
  if (column.type.endsWith("[]") && !copiesArray(formula, variables, column)) {
    const message = `no formula computes an array; make \`${column.name}\` one ${column.type} variable as it is, or JSON`;
    throw new Mistake(message, source.offset);
  }
  if (formula.type === "null" || formula.type === formulaTypeOf(column.type)) return formula;
  throw new Mistake(
    `\`${column.name}\` is ${column.type}, but its formula's type is ${formula.type}; ` +
      `change the formula, or make the column ${TYPE_FOR[formula.type]}`,
    source.offset,
  );
}

function copiesArray({ steps }: Formula, variables: Variable[], column: Column): boolean {
  const result = steps.at(-1);
  const variable = result?.kind === "variable" ? variables[result.index] : undefined;
  return variable !== undefined && [column.type, "FLOAT[]"].includes(typeOfVariable(variable));
}

/** Of an offset into a formula, which the DDL has in quotes. */
const offsetInDdl = ({ text, offset }: Word, inFormula: number): number =>
  offset + `'${text.slice(0, inFormula).replaceAll("'", "''")}`.length;

function compileQuoted(scope: Scope, source: Word, variables: Variable[], column: Column): Formula {
  const declared = variables.map((each) => ({ name: each.name, type: formulaTypeOf(typeOfVariable(each)) }));
  try {
    return compileFormula(source.text, declared, { ...scope.everNamed, wanted: formulaTypeOf(column.type) });
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    throw new (error instanceof OverLimit ? OverLimit : Mistake)(error.message, offsetInDdl(source, error.offset));
  }
}
