import { type ComponentName, type ComponentRow, findComponents } from "../../../db/components.ts";
import { type Head, loadHeads } from "../../../db/heads.ts";
import { Refusal } from "../../errors.ts";
import type { Catalog, Column } from "../../language/definitions.ts";
import type { SeriesInput, StreamRef } from "../api.ts";
import { addComponents } from "../components.ts";
import type { Context } from "../context.ts";
import { groupBy } from "../groups.ts";
import { checkId, columnNamed, noComponent, pathOf, zoneOf } from "../names.ts";
import { StreamReader } from "../storage/reader.ts";
import { applyEdits } from "./apply.ts";
import { asOneEdit, checkSeries } from "./series.ts";

export function writableColumn(catalog: Catalog, ref: StreamRef): Column {
  const column = columnNamed(catalog, ref);
  if (column.derivation) throw new Refusal("READ_ONLY", `${pathOf(ref)} is derived; change its inputs instead`);
  checkId(ref.component);
  return column;
}

const keyOf = ({ template, id }: ComponentName) => `${template} ${id}`;

const distinct = (names: readonly ComponentName[]) => [...new Map(names.map((name) => [keyOf(name), name])).values()];

/** Stores several callers' writes, in order. Gives the refusal of each one that was wrong; nothing of it is stored. */
export async function storeWrites(context: Context, writes: readonly (readonly SeriesInput[])[]) {
  const refusals = new Map<number, Refusal>();
  function unlessRefused<In, Out>(lists: readonly (readonly In[])[], check: (item: In) => Out): Out[][] {
    return lists.map((list, i) => {
      try {
        return list.map(check);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusals.set(i, error);
        return [];
      }
    });
  }

  const named = unlessRefused(writes, (series) => {
    const column = writableColumn(context.catalog, series.ref);
    return { series, column, template: column.template.id, id: series.ref.component };
  });
  const components = new Map<string, ComponentRow>();
  for (const row of await findComponents(context.tx, distinct(named.flat()))) if (row) components.set(keyOf(row), row);

  const checked = unlessRefused(named, ({ series, column, template, id }) => {
    const component = components.get(keyOf({ template, id }));
    if (!component && !column.template.autoCreate) {
      throw noComponent(column.template, id, ", whose table says AUTO_CREATE = false; create the component first");
    }
    const zone = zoneOf(column.template, component?.zone ?? null);
    return { column, template, id, edit: checkSeries(series, column, zone, context.now) };
  }).flat();
  const missing = distinct(checked).filter((name) => !components.has(keyOf(name)));
  for (const row of await addComponents(context, missing)) components.set(keyOf(row), row);

  const streams = [...groupBy(checked, ({ column, id }) => `${column.id} ${id}`).values()];
  const heads = await loadHeads(
    context.tx,
    streams.map(([first]) => ({
      component: (components.get(keyOf(first)) as ComponentRow).key,
      column: first.column.id,
    })),
  );
  const changes = await applyEdits(
    context,
    streams.map(([first, ...others], i) => ({
      column: first.column,
      componentId: first.id,
      reader: new StreamReader(context, heads[i] as Head),
      edit: asOneEdit([first.edit, ...others.map(({ edit }) => edit)]),
    })),
  );
  return { refusals, changes };
}
