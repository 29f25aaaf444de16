// Turns changes into the stale ranges of the streams that read them, by walking each variable's path backward.
import type { DerivedColumn } from "../../language/definitions.ts";
import { gridIfKnown } from "../../time/grid.ts";
import { NO_TIME, type Range } from "../../time/ranges.ts";
import { hasRules } from "../../time/zones.ts";
import { linkSlackMs, rowsReading } from "../evaluate/influence.ts";
import { pagesReading } from "../evaluate/scripts/views.ts";
import { ownZonesOf } from "../graph/directory.ts";
import type { Context } from "../model/context.ts";
import { type Dependent, dependentsOf, derivedAmong } from "../model/dependents.ts";
import { zoneOf } from "../model/names.ts";
import type { StaleRanges } from "../model/queues.ts";
import type { ChangeSet } from "./change-sets.ts";
import { EffectMerger, type Effects, NO_EFFECTS } from "./effects.ts";
import { effectsOfComponents, effectsOfLinks } from "./link-effects.ts";
import { effectsOfSamples } from "./sample-effects.ts";
import { type OnLeak, walkBack } from "./walk-back.ts";

async function firstEffects(context: Context, dependent: Dependent, changes: ChangeSet): Promise<Effects> {
  const hop = dependent.variable.path[dependent.hop];
  if ((changes.targets === null) !== (hop === undefined)) return NO_EFFECTS;
  if (!hop) return effectsOfSamples(context, dependent, changes);
  return "link" in hop && hop.link.id === changes.column
    ? effectsOfLinks(context, hop, changes)
    : effectsOfComponents(context, dependent, changes);
}

/** A series script's variables are derived like columns of their own. */
const rowCycleOf = ({ column, variable }: Dependent) =>
  column.derivation.script?.series ? variable.cycle : column.cycle;

/** Gives the way from a range of the variable's times to the rows that read it, on a component with this zone of its own. */
function rowsIn(dependent: Dependent, ownZone: string | null): (range: Range) => Range {
  const { column, variable } = dependent;
  const series = column.derivation.script?.series;
  const zone = zoneOf(column.template, ownZone);
  const [output, windows] = [gridIfKnown(rowCycleOf(dependent), zone), gridIfKnown(variable.cycle, zone)];
  const reading = (range: Range) => rowsReading(output, variable, windows, range);
  return series && hasRules(series.page.zone ?? zone) ? (range) => pagesReading(series, zone, reading(range)) : reading;
}

/** Every stream that is reached has its start and reach looked at, even if no row is stale. */
async function addRows({ tx }: Context, dependent: Dependent, effects: Effects, stale: EffectMerger): Promise<void> {
  const { components, tickets, froms, tos, movedFroms, movedTos } = effects;
  const zones = await ownZonesOf(tx, dependent.column.template, components);
  const byZone = new Map<string | null, (range: Range) => Range>();
  // Most entries have the range and the zone of the one before.
  let [zone, from, to, rows] = [null as string | null, Infinity, -Infinity, NO_TIME];
  for (let i = 0; i < components.length; i++) {
    if (froms[i] !== from || tos[i] !== to || (zones && zones[i] !== zone)) {
      zone = zones?.[i] ?? null;
      from = froms[i] as number;
      to = tos[i] as number;
      if (!byZone.has(zone)) byZone.set(zone, rowsIn(dependent, zone));
      rows = from < to ? (byZone.get(zone)?.({ from, to }) as Range) : NO_TIME;
    }
    if (from < to || (movedFroms[i] as number) < (movedTos[i] as number)) {
      stale.add(components[i] as number, tickets[i] as number, rows.from, rows.to, -Infinity, Infinity);
    }
  }
}

export interface ExpansionTerms {
  /** Picks the columns whose stale ranges are of interest. */
  wanted?(column: DerivedColumn): boolean;
  /** Gives the way to tell of a column's changed samples that may have found no link on their way to a fan. */
  onLeakOf?(column: number): OnLeak;
}

/** One item for each column that has stale ranges, in the order of the components. The changes need not have been stored. */
export async function expand(
  context: Context,
  sets: readonly ChangeSet[],
  { wanted = () => true, onLeakOf }: ExpansionTerms = {},
): Promise<StaleRanges[]> {
  const { tx, catalog } = context;
  const found = new Map<number, EffectMerger>();
  function staleOf({ id }: DerivedColumn, expected: number): EffectMerger {
    const stale = found.get(id) ?? new EffectMerger(expected);
    found.set(id, stale);
    return stale;
  }
  for (const changes of sets) {
    for (const dependent of dependentsOf(catalog, changes.column)) {
      const { column, variable, hop } = dependent;
      if (!wanted(column)) continue;
      const start = await firstEffects(context, dependent, changes);
      const slackMs = linkSlackMs(variable, rowCycleOf(dependent) === null);
      const onLeak = changes.column === variable.input.id ? onLeakOf?.(changes.column) : undefined;
      const effects = await walkBack(tx, column.template, variable.path.slice(0, hop), start, slackMs, onLeak);
      const { length } = effects.components;
      if (length > 0) await addRows(context, dependent, effects, staleOf(column, length));
    }
    // A new component's own streams have all their history to derive.
    for (const column of derivedAmong(catalog.columns)) {
      if (column.template.id !== changes.column || !wanted(column)) continue;
      const stale = staleOf(column, changes.components.length);
      changes.components.forEach((component, i) => {
        stale.add(component, changes.tickets[i] as number, -Infinity, Infinity, -Infinity, Infinity);
      });
    }
  }
  return [...found].flatMap(([column, stale]) => stale.staleRanges(column));
}
