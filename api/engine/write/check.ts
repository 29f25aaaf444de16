// Checks the writes that share a commit, and finds or creates their components.
import assert from "node:assert";
import type { ComponentName } from "../../../db/queries/components.ts";
import { Refusal } from "../../errors.ts";
import type { Catalog, Column, Template } from "../../language/definitions.ts";
import { boundsAt } from "../../time/bounds.ts";
import { type Components, componentsWithIds } from "../graph/directory.ts";
import type { Context } from "../model/context.ts";
import { checkId, columnNamed, noComponent, pathOf, templateNamed, zoneOf } from "../model/names.ts";
import type { RowsInput, SeriesInput, StreamRef, WriteOptions } from "../model/nouns.ts";
import { addComponents } from "./components.ts";
import { entryOf, type PlainSamples, plainSamplesOf, rowsByComponent, seriesOfRows } from "./rows.ts";
import { type CheckedSeries, checkSeries } from "./series.ts";

export interface Write extends Pick<WriteOptions, "isSpelled" | "makeRoom"> {
  samples: readonly SeriesInput[] | RowsInput;
}

/** The part of a write that goes to one column: a series, or the samples of many components. */
export type Checked = CheckedSeries | (PlainSamples & { column: Column; write: number });

function unlessDerived(column: Column, path: () => string): Column {
  if (column.derivation) throw new Refusal("READ_ONLY", `${path()} is derived; change its inputs instead`);
  return column;
}

export function writableColumn(catalog: Catalog, ref: StreamRef): Column {
  const column = unlessDerived(columnNamed(catalog, ref), () => pathOf(ref));
  checkId(ref.component);
  return column;
}

/** The components that a commit names, by template. They are looked up together. */
type Named = Map<Template, Components>;

/** Gives the position of the first. */
function addIds(named: Named, template: Template, ids: readonly string[]): number {
  const components = named.get(template) ?? { ids: [], keys: new Float64Array(0), zones: null };
  named.set(template, components);
  const start = components.ids.length;
  for (const id of ids) components.ids.push(id);
  return start;
}

interface Surroundings {
  catalog: Catalog;
  named: Named;
  boundsOf: ReturnType<typeof boundsAt>;
}

/** `position` is that of its component among the named. */
function checkedSeries(
  { named, boundsOf }: Surroundings,
  { series, column, position }: { series: SeriesInput; column: Column; position: number },
  write: number,
  isSpelled: (index: number) => boolean,
): CheckedSeries {
  const { template } = column;
  const { keys, zones } = named.get(template) as Components;
  const { ref } = series;
  const key = keys[position] as number;
  if (key === 0 && !template.autoCreate) {
    throw noComponent(template, ref.component, ", whose table says AUTO_CREATE = false; create the component first");
  }
  const zone = zoneOf(template, zones?.[position] ?? null);
  const { edit, moved, arrivedAt } = checkSeries(series, { column, zone, bounds: boundsOf(column), isSpelled });
  return { column, key, ref, write, edit, moved, arrivedAt };
}

/** Checks the names, and gives the function that checks the rest once the components have been looked up. */
function nameSeries(around: Surroundings, all: readonly SeriesInput[], { isSpelled }: Write, write: number) {
  const parts = all.map((series) => {
    const column = writableColumn(around.catalog, series.ref);
    return { series, column, position: addIds(around.named, column.template, [series.ref.component]) };
  });
  return (): Checked[] =>
    parts.map((part, i) => checkedSeries(around, part, write, (at) => isSpelled?.(i, at) ?? false));
}

/** As `nameSeries`. */
function nameRows(around: Surroundings, input: RowsInput, { isSpelled, makeRoom }: Write, write: number) {
  const { components, times } = input;
  const template = templateNamed(around.catalog, input.template);
  const columns = input.columns.map((given) => {
    const column = columnNamed(around.catalog, { template: template.name, stream: given.stream });
    return { given, column: unlessDerived(column, () => `${template.name}.${column.name}`) };
  });
  for (const id of components) checkId(id);
  const start = addIds(around.named, template, components);
  return (): Checked[] => {
    const { keys, zones } = around.named.get(template) as Components;
    const end = start + components.length;
    const own = {
      ids: components as string[],
      keys: keys.subarray(start, end),
      zones: zones?.slice(start, end) ?? null,
    };
    let seriesCount = 0;
    return columns.flatMap(({ given, column }): Checked | Checked[] => {
      const plain = plainSamplesOf(column, { times, values: given.values }, own, around.boundsOf(column));
      if (plain) return { ...plain, column, write };
      makeRoom?.(seriesCount + new Set(components).size);
      return rowsByComponent(input, given.values).map((rows) => {
        seriesCount++;
        const series = seriesOfRows(input, given, rows);
        const part = { series, column, position: start + entryOf(components, rows[0] as number) };
        return checkedSeries(around, part, write, (at) => isSpelled?.(0, entryOf(times, rows[at] as number)) ?? false);
      });
    });
  };
}

/** Creates the components that have no key yet, in the order in which they are named, and fills in their keys. */
async function createMissing(context: Context, checked: readonly Checked[]): Promise<void> {
  const nameOf = ({ template, id }: ComponentName) => `${template} ${id}`;
  function fillKeys(keyOf: (name: ComponentName) => number): void {
    for (const part of checked) {
      const template = part.column.template.id;
      if ("key" in part) {
        part.key ||= keyOf({ template, id: part.ref.component });
        continue;
      }
      const { keys, ids } = part;
      for (let i = keys.indexOf(0); i >= 0; i = keys.indexOf(0, i + 1))
        keys[i] = keyOf({ template, id: ids[i] as string });
    }
  }
  const missing = new Map<string, ComponentName>();
  fillKeys((name) => {
    missing.set(nameOf(name), name);
    return 0;
  });
  if (missing.size === 0) return;
  const created = new Map((await addComponents(context, [...missing.values()])).map((row) => [nameOf(row), row.key]));
  fillKeys((name) => created.get(nameOf(name)) ?? assert.fail("a component was neither found nor created"));
}

/** Gives the parts of the sound writes, in order, and by its index the refusal of each other one. */
export async function checkWrites(context: Context, writes: readonly Write[]) {
  const refusals = new Map<number, Refusal>();
  function unlessRefused<T>(write: number, check: () => T): T | undefined {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.set(write, error);
    }
  }
  const named: Named = new Map();
  const around = { catalog: context.catalog, named, boundsOf: boundsAt(context.now) };
  const checks = writes.map((write, i) => {
    const { samples } = write;
    return unlessRefused(i, () =>
      "columns" in samples ? nameRows(around, samples, write, i) : nameSeries(around, samples, write, i),
    );
  });
  await Promise.all(
    [...named].map(async ([template, { ids }]) => named.set(template, await componentsWithIds(context, template, ids))),
  );
  const checked = checks.flatMap((check, i) => (check && unlessRefused(i, check)) ?? []);
  await createMissing(context, checked);
  return { checked, refusals };
}
