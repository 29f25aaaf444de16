// Finds what each variable reads, for many components of one column at once.

import type { ComponentRow } from "../../../db/queries/components.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { groupBy } from "../../groups.ts";
import type { DerivedColumn, Variable } from "../../language/definitions.ts";
import { gridOrInstants } from "../../time/grid.ts";
import type { Binding, Lack, Target } from "../evaluate/bindings.ts";
import { atOrigin, walk } from "../graph/walk.ts";
import type { Context } from "../model/context.ts";
import { zoneOf } from "../model/names.ts";
import { feedsBack } from "../model/traits.ts";
import { loadHeads } from "../storage/heads.ts";
import { StreamReader } from "../storage/reader.ts";

const NO_LACKS: readonly Lack[] = [];

async function targetsByOrigin(
  context: Context,
  variable: Variable,
  components: readonly ComponentRow[],
  gridFor: typeof gridOrInstants,
) {
  const origins = components.map(({ key, zone }) => atOrigin(key, zone));
  const reached = await walk(context.tx, variable.path, origins);
  const { input } = variable;
  const streams = [...new Set(reached.map(({ component }) => component))].map((component) => ({
    component,
    column: input.id,
  }));
  const heads = await loadHeads(context.tx, streams);
  const readers = new Map(heads.map((head: Head) => [head.component, new StreamReader(context, head)]));
  const byOrigin = groupBy(
    reached.toSorted((a, b) => a.component - b.component),
    ({ origin }) => origin,
  );
  return (origin: number): Target[] =>
    byOrigin.get(origin)?.map(({ component, zone, spans }) => ({
      variable,
      reader: readers.get(component) as StreamReader,
      grid: gridFor(input.cycle, zoneOf(input.template, zone)),
      spans,
      batch: -1,
    })) ?? [];
}

/** The bindings of each component, in the order given. Whoever only describes them passes `gridIfKnown`. */
export async function bind(
  context: Context,
  column: DerivedColumn,
  components: readonly ComponentRow[],
  gridFor = gridOrInstants,
): Promise<Binding[][]> {
  const resolved = await Promise.all(
    column.derivation.variables.map(async (variable) => ({
      variable,
      targetsOf: await targetsByOrigin(context, variable, components, gridFor),
    })),
  );
  return components.map(({ key, zone }) =>
    resolved.map(({ variable, targetsOf }) => ({
      variable,
      targets: feedsBack(column, variable) ? [] : targetsOf(key),
      filterZone: zoneOf(variable.input.template, zone ?? column.template.zone),
      windows: gridFor(variable.cycle, zoneOf(column.template, zone)),
      lacks: NO_LACKS,
    })),
  );
}
