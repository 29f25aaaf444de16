// Before zone rules were recorded, the default anchor took a zone's offset of 2001. Stored intervals keep that grid.
import { componentsWithSamples } from "../../../db/heads.ts";
import type { Catalog, Column } from "../../language/definitions.ts";
import { setAnchorYear } from "../../language/stored.ts";
import { takesOffsetOf2025 } from "../../time/cycles.ts";
import { hasRules } from "../../time/zones.ts";
import type { Context } from "../context.ts";
import { zoneOf } from "../names.ts";
import { readersOf } from "../readers.ts";
import type { ZoneGroup } from "./repair.ts";
import { differsFrom2001 } from "./uses.ts";

async function holdsIntervalsOf2001({ tx }: Context, { id, template, cycle }: Column, groups: readonly ZoneGroup[]) {
  if (!cycle || !takesOffsetOf2025(cycle)) return false;
  function differsIn(ownZone: string | null): boolean {
    const zone = cycle?.zone ?? zoneOf(template, ownZone);
    return cycle !== null && hasRules(zone) && differsFrom2001(cycle, zone);
  }
  if (!groups.some((group) => group.template === template && differsIn(group.ownZone))) return false;
  return (await componentsWithSamples(tx, template.id, id)).some(({ zone }) => differsIn(zone));
}

/** Gives `ANCHOR_YEAR = 2001` to the tables with such written intervals, and to those whose rows line up with them. */
export async function keepingStoredGrids(context: Context, groups: readonly ZoneGroup[]): Promise<Catalog> {
  const { catalog } = context;
  const kept = new Set<Column>();
  for (const column of catalog.columns.values()) {
    if (!column.derivation && (await holdsIntervalsOf2001(context, column, groups))) kept.add(column);
  }
  // A set's iterator also visits what is added on the way, so this reaches dependents at any depth.
  for (const { id } of kept) {
    for (const { column, variable } of readersOf(catalog, id)) {
      if ([column.cycle, variable.cycle].some((cycle) => cycle && takesOffsetOf2025(cycle))) kept.add(column);
    }
  }
  return setAnchorYear(catalog, new Set([...kept].map(({ template }) => template.name)), 2001);
}
