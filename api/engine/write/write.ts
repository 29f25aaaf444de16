import { type ComponentName, type ComponentRow, findComponents } from "../../../db/queries/components.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { Refusal } from "../../errors.ts";
import { groupBy } from "../../groups.ts";
import type { Catalog, Column } from "../../language/definitions.ts";
import { boundsAt } from "../../time/bounds.ts";
import type { Context } from "../model/context.ts";
import { checkId, columnNamed, noComponent, pathOf, zoneOf } from "../model/names.ts";
import type { Overwritten, SeriesInput, StreamRef, WriteOptions } from "../model/nouns.ts";
import { loadHeads } from "../storage/heads.ts";
import { StreamReader } from "../storage/reader.ts";
import { applyEdits } from "./apply.ts";
import { stampArrivals } from "./arrivals.ts";
import { addComponents } from "./components.ts";
import { findOverwrites } from "./overwrites.ts";
import { asOneEdit, checkSeries } from "./series.ts";

export interface Write extends Pick<WriteOptions, "isSpelled"> {
  series: readonly SeriesInput[];
}

export function writableColumn(catalog: Catalog, ref: StreamRef): Column {
  const column = columnNamed(catalog, ref);
  if (column.derivation) throw new Refusal("READ_ONLY", `${pathOf(ref)} is derived; change its inputs instead`);
  checkId(ref.component);
  return column;
}

const keyOf = ({ template, id }: ComponentName) => `${template} ${id}`;

const distinct = (names: readonly ComponentName[]) => [...new Map(names.map((name) => [keyOf(name), name])).values()];

/**
 * Stores several callers' writes, in order. Gives by their index the refusal of each one that was wrong, of which nothing
 * is stored, and the amounts that each overwrote.
 */
export async function storeWrites(context: Context, writes: readonly Write[]) {
  const refusals = new Map<number, Refusal>();
  function unlessRefused<In, Out>(
    lists: readonly (readonly In[])[],
    check: (item: In, index: number, write: number) => Out,
  ): Out[][] {
    return lists.map((list, i) => {
      try {
        return list.map((item, index) => check(item, index, i));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusals.set(i, error);
        return [];
      }
    });
  }

  const named = unlessRefused(
    writes.map(({ series }) => series),
    (series) => {
      const column = writableColumn(context.catalog, series.ref);
      return { series, column, template: column.template.id, id: series.ref.component };
    },
  );
  const components = new Map<string, ComponentRow>();
  for (const row of await findComponents(context.tx, distinct(named.flat()))) if (row) components.set(keyOf(row), row);

  const boundsOf = boundsAt(context.now);
  const checked = unlessRefused(named, ({ series, column, template, id }, index, write) => {
    const component = components.get(keyOf({ template, id }));
    if (!component && !column.template.autoCreate) {
      throw noComponent(column.template, id, ", whose table says AUTO_CREATE = false; create the component first");
    }
    const zone = zoneOf(column.template, component?.zone ?? null);
    const isSpelled = (at: number) => writes[write]?.isSpelled?.(index, at) ?? false;
    const { edit, moved, arrivedAt } = checkSeries(series, { column, zone, bounds: boundsOf(column), isSpelled });
    return { column, template, id, ref: series.ref, write, edit, moved, arrivedAt };
  }).flat();
  const missing = distinct(checked).filter((name) => !components.has(keyOf(name)));
  for (const row of await addComponents(context, missing)) components.set(keyOf(row), row);

  const ofStreams = [...groupBy(checked, ({ column, id }) => `${column.id} ${id}`).values()];
  const heads = await loadHeads(
    context.tx,
    ofStreams.map(([first]) => ({
      component: (components.get(keyOf(first)) as ComponentRow).key,
      column: first.column.id,
    })),
  );
  const streams = ofStreams.map((series, i) => ({ series, reader: new StreamReader(context, heads[i] as Head) }));
  if (checked.some(({ arrivedAt }) => arrivedAt !== null)) await stampArrivals(streams);

  const overwrites = new Map<number, Overwritten>();
  const changes = await applyEdits(
    context,
    streams.map((stream) => {
      const { series, reader } = stream;
      const [first, ...others] = series;
      const edit = asOneEdit([first.edit, ...others.map((other) => other.edit)]);
      const mayOverwrite = series.some(({ moved }) => moved);
      const beforeRewrite = mayOverwrite ? () => findOverwrites(stream, edit, context.sizes, overwrites) : undefined;
      return { column: first.column, componentId: first.id, reader, edit, beforeRewrite };
    }),
  );
  return { refusals, overwrites, changes };
}
