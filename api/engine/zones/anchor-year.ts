// Before zone rules were recorded, the default anchor took a zone's offset of 2001. Stored intervals keep that grid.
import { componentsWithSamples } from "../../../db/queries/heads.ts";
import type { Catalog, Column } from "../../language/definitions.ts";
import { setAnchorYear } from "../../language/stored.ts";
import { type Cycle, takesOffsetOf2025 } from "../../time/cycles.ts";
import { hasRules } from "../../time/zones.ts";
import type { Context } from "../model/context.ts";
import { dependentsOf } from "../model/dependents.ts";
import { zoneOf } from "../model/names.ts";
import { differsFrom2001 } from "../write/zone-uses.ts";
import type { ZoneGroup } from "./repair.ts";

/** The cycles of a column's rows and windows whose grid `ANCHOR_YEAR` decides. */
const anchoredCycles = ({ cycle, derivation }: Column): Cycle[] =>
  [cycle, ...(derivation?.variables ?? []).map((variable) => variable.cycle)]
    .filter((each) => each !== null)
    .filter(takesOffsetOf2025);

/** Whether the column's grids on a component with this zone of its own differ from those of 2001. */
const shiftsIn = (column: Column, ownZone: string | null): boolean =>
  anchoredCycles(column).some((cycle) => {
    const zone = cycle.zone ?? zoneOf(column.template, ownZone);
    return hasRules(zone) && differsFrom2001(cycle, zone);
  });

/** Gives `ANCHOR_YEAR = 2001` to the tables with such written intervals, and to those whose rows line up with them. */
export async function keepingStoredGrids({ tx, catalog }: Context, groups: readonly ZoneGroup[]): Promise<Catalog> {
  const shifts = (column: Column) =>
    shiftsIn(column, null) ||
    groups.some(({ template, ownZone }) => template === column.template && shiftsIn(column, ownZone));
  const kept = new Set<Column>();
  for (const column of catalog.columns.values()) {
    if (column.derivation || !shifts(column)) continue;
    const holders = await componentsWithSamples(tx, column.template.id, column.id);
    if (holders.some(({ zone }) => shiftsIn(column, zone))) kept.add(column);
  }
  // A set's iterator also visits what is added on the way, so this reaches any depth.
  for (const { id, template, derivation } of kept) {
    for (const { column, variable } of dependentsOf(catalog, id)) {
      if ([column.cycle, variable.cycle].some((cycle) => cycle && takesOffsetOf2025(cycle))) kept.add(column);
    }
    // The setting holds for the whole table, and the intervals that it reads must stay in line with its own.
    const inputs = (derivation?.variables ?? []).map(({ input }) => input);
    for (const column of [...template.columns.values(), ...inputs])
      if (!kept.has(column) && shifts(column)) kept.add(column);
  }
  return setAnchorYear(catalog, new Set([...kept].map(({ template }) => template.name)), 2001);
}
