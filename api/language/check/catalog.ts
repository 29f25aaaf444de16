import { BUILT_IN_CYCLES } from "../../time/cycles.ts";
import type { Catalog, Column, Template } from "../definitions.ts";
import { type Draft, printTable } from "../draft.ts";
import { completeColumn, declareColumn } from "./columns.ts";
import { checkDerivation } from "./derivations.ts";
import { timeOf } from "./literals.ts";
import { precedentsFirst } from "./order.ts";
import { scopeOf, within } from "./scope.ts";
import { resolveSources } from "./sources.ts";
import { zoneObjections } from "./zones.ts";

/** Checks a whole draft in passes, so that tables and columns may name each other in any order. */
export function checkCatalog(draft: Draft): Catalog {
  const tables = [...draft.tables.values()].map((table) => {
    const { id, name, anchorYear, autoCreate, ahead } = table;
    const zone = table.zone?.text ?? null;
    const earliest = table.earliest && timeOf(table.earliest, zone);
    return {
      table,
      template: {
        id,
        name,
        zone,
        anchorYear,
        autoCreate,
        earliest,
        ahead,
        columns: new Map<string, Column>(),
        ddl: printTable(table),
      },
    };
  });
  const templates = new Map<string, Template>(tables.map(({ template }) => [template.name, template]));

  const objections = zoneObjections(draft);
  const declared = tables.flatMap(({ table, template }) =>
    [...table.columns.values()].map((drafted) => {
      const scope = scopeOf(draft, templates, template, drafted, objections);
      const column = within(scope, () => declareColumn(scope, template));
      template.columns.set(column.name, column);
      return { scope, column };
    }),
  );

  const nodes = declared.map(({ scope, column }) => {
    return { scope, column, readings: within(scope, () => resolveSources(scope, column.template)) };
  });

  for (const { scope, column, readings } of precedentsFirst(nodes)) {
    within(scope, () => {
      completeColumn(scope, column, readings);
      column.derivation = checkDerivation(scope, column, readings);
    });
  }

  return {
    templates,
    columns: new Map(nodes.map(({ column }) => [column.id, column])),
    cycles: new Map([...draft.cycles.items].filter(([name]) => !BUILT_IN_CYCLES.has(name))),
    filters: draft.filters.items,
    nextId: draft.nextId,
    objections,
  };
}
