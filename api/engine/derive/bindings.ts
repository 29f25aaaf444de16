// Finds what each variable reads, for many components of one column at once.
import type { ComponentRow } from "../../../db/components.ts";
import { type Head, loadHeads } from "../../../db/heads.ts";
import type { Variable } from "../../language/definitions.ts";
import { type Grid, gridOrInstants } from "../../time/grid.ts";
import type { Range } from "../../time/ranges.ts";
import type { Context } from "../context.ts";
import { groupBy } from "../groups.ts";
import { zoneOf } from "../names.ts";
import { atOrigin, walk } from "../paths/walk.ts";
import type { DerivedColumn } from "../readers.ts";
import { StreamReader } from "../storage/reader.ts";
import type { Cause } from "./faults.ts";
import type { Input } from "./input.ts";
import { feedsBack } from "./traits.ts";

export interface Target extends Input {
  /** When it is linked: normalized, and never none. */
  spans: Range[];
  /** The prefetcher's batch that holds its samples for the page. */
  batch: number;
}

/** Times at which a variable has no value, or only part of it, for a cause that is worth a notice. */
export interface Lack {
  cause: Cause;
  /** Normalized. */
  ranges: Range[];
  /** The variables of which a gap must have one to be noted, if it must have any. */
  witnesses: readonly number[] | null;
  /** Only a branch of a fan is lost, so it is the rows with a value that are noted. */
  isPartial: boolean;
}

const NO_LACKS: readonly Lack[] = [];

/** A variable on one component. */
export interface Binding {
  variable: Variable;
  /** In the order of their keys, which is the order in which they are added up. */
  targets: Target[];
  /** In the deriving component's zone; instants for a variable with no windows. */
  windows: Grid;
  /** For a filter that names no zone: the deriving component's, or the input table's if that names none. */
  filterZone: string;
  /** None until `findLacks` has looked. */
  lacks: readonly Lack[];
}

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
