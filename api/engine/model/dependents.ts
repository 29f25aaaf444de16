// Which definitions a change to a column or a template can affect.
import type { Catalog, Column, DerivedColumn, Variable } from "../../language/definitions.ts";
import { feedsBack } from "./traits.ts";

export const isDerived = (column: Column): column is DerivedColumn => column.derivation !== null;

export const derivedAmong = (columns: ReadonlyMap<unknown, Column>): DerivedColumn[] =>
  [...columns.values()].filter(isDerived);

export interface Dependent {
  column: DerivedColumn;
  variable: Variable;
  /** The hop of the variable's path that the subject decides, or the path's length when it is the input. */
  hop: number;
}

const indexes = new WeakMap<Catalog, Map<number, Dependent[]>>();

function indexDependents(catalog: Catalog): Map<number, Dependent[]> {
  const index = new Map<number, Dependent[]>();
  for (const column of derivedAmong(catalog.columns)) {
    for (const variable of column.derivation.variables.filter((each) => !feedsBack(column, each))) {
      const add = (subject: number, hop: number) =>
        index.set(subject, [...(index.get(subject) ?? []), { column, variable, hop }]);
      add(variable.input.id, variable.path.length);
      variable.path.forEach((hop, position) => {
        if ("link" in hop) add(hop.link.id, position);
        else add(hop.template.id, position);
        if (hop.kind === "forward" && hop.link.references) add(hop.link.references.id, position);
      });
    }
  }
  return index;
}

/** `subject` is a column's id, for its samples and links, or a template's, for which of its components exist. */
export function dependentsOf(catalog: Catalog, subject: number): readonly Dependent[] {
  const index = indexes.get(catalog) ?? indexDependents(catalog);
  indexes.set(catalog, index);
  return index.get(subject) ?? [];
}
