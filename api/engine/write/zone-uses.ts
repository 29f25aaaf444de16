// Where definitions use time zones, and so what a change of a zone's rules reaches.
import type { Catalog, Column, DerivedColumn } from "../../language/definitions.ts";
import { zoneArguments } from "../../language/formula/zones.ts";
import { type Cycle, DEFAULT_ANCHOR, followsCalendar, inAnchorYear } from "../../time/cycles.ts";
import { gridIn, gridOf } from "../../time/grid.ts";
import type { ZoneRules } from "../../time/zone-rules.ts";
import { UTC, zoneKey } from "../../time/zones.ts";
import { TIME_STEPS } from "../evaluate/formula/time.ts";
import { derivedAmong } from "../model/dependents.ts";

/**
 * The zones whose rules have changed, by key, with the rules from before, or null if those were not recorded.
 * UTC is here if nothing was recorded. It has not changed, but the zones that formulas compute may have.
 */
export type ZoneChanges = ReadonlyMap<string, ZoneRules | null>;

const zonesOfFormula = ({ derivation: { formula } }: DerivedColumn) => (formula ? zoneArguments(formula) : []);

/** Whether some formula finds its zones in the data, so that the definitions do not tell which are in use. */
export const computesZones = ({ columns }: Catalog): boolean =>
  derivedAmong(columns).some((column) => zonesOfFormula(column).some(({ zone }) => zone === null));

/** UTC is always among them, so a database that has no record of it is from before rules were recorded. */
export function zonesNamed({ templates, cycles, filters, columns }: Catalog): string[] {
  const naming = [...templates.values(), ...cycles.values(), ...filters.values()];
  return [UTC, ...[...naming, ...derivedAmong(columns).flatMap(zonesOfFormula)].flatMap(({ zone }) => zone ?? [])];
}

/** Whether the default anchor gives the cycle other intervals in the zone than the offset of 2001 did. */
export const differsFrom2001 = (cycle: Cycle, zone: string): boolean =>
  gridOf(cycle, zone) !== gridOf(inAnchorYear(cycle, 2001), zone);

/** Whether the cycle's intervals on a component in this zone may differ from before. */
export function gridMayMove(changes: ZoneChanges, cycle: Cycle | null, componentZone: string): boolean {
  const zone = cycle?.zone ?? componentZone;
  const before = changes.get(zoneKey(zone));
  if (!cycle || before === undefined || zone === UTC) return false;
  if (before) return gridIn(before, cycle) !== gridOf(cycle, zone);
  return followsCalendar(cycle) || cycle.anchor !== DEFAULT_ANCHOR || differsFrom2001(cycle, zone);
}

const readsClock = (op: string) => op in TIME_STEPS && op !== "sampleTime" && op !== "sampleEnd";

/** The zones whose clocks the stream reads other than through a cycle. */
function clocksRead(column: DerivedColumn, componentZone: string): (string | null)[] {
  const { formula, variables, effective } = column.derivation;
  const hasLocalTime = effective !== null || variables.some((variable) => typeof variable.default === "number");
  return [
    hasLocalTime ? column.template.zone : null,
    ...variables.flatMap(({ filter, input }) =>
      !filter ? [] : filter.zone ? [filter.zone] : [componentZone, input.template.zone],
    ),
    ...(formula?.filters.map(({ zone }) => zone) ?? []),
    formula?.steps.some((step) => "op" in step && readsClock(step.op)) ? componentZone : null,
    ...zonesOfFormula(column).map(({ zone }) => zone),
  ];
}

function cyclesOf({ cycle, derivation: { formula, script, variables } }: DerivedColumn): Column["cycle"][] {
  return [cycle, script?.series?.page ?? null, ...(formula?.cycles ?? []), ...variables.map((each) => each.cycle)];
}

/** Whether the stream on a component in this zone may have other rows than before, given the same inputs. */
export function rowsMayChange(changes: ZoneChanges, column: DerivedColumn, componentZone: string): boolean {
  return (
    cyclesOf(column).some((cycle) => gridMayMove(changes, cycle, componentZone)) ||
    clocksRead(column, componentZone).some((zone) => zone !== null && zone !== UTC && changes.has(zoneKey(zone))) ||
    (changes.size > 0 && zonesOfFormula(column).some(({ zone }) => zone === null))
  );
}
