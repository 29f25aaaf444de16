// Turns changes into the stale ranges of the streams that read them, by walking each variable's path backward.
import type { Change } from "../../../db/queries/changes.ts";
import { componentsByKey, componentsNamedBy, componentsUnder } from "../../../db/queries/components.ts";
import { emptyHead, type Head } from "../../../db/queries/heads.ts";
import { linksNaming } from "../../../db/queries/links.ts";
import type { StaleRange } from "../../../db/queries/stale.ts";
import { groupBy } from "../../groups.ts";
import type { DerivedColumn, Hop, Template } from "../../language/definitions.ts";
import { gridIfKnown } from "../../time/grid.ts";
import { ALL_TIME, hull, isEmpty, NO_TIME, normalize, type Range } from "../../time/ranges.ts";
import { hasRules } from "../../time/zones.ts";
import { influenceOf, linkSlackMs, needsNeighbours, rowsReading } from "../evaluate/influence.ts";
import { isMissedUntilFirst, isMissedWhileUnwritten } from "../evaluate/notices/suspects.ts";
import { pagesReading } from "../evaluate/scripts/views.ts";
import type { Context } from "../model/context.ts";
import { type Dependent, dependentsOf, derivedAmong } from "../model/dependents.ts";
import { zoneOf } from "../model/names.ts";
import { alwaysHasValue } from "../model/traits.ts";
import { loadHeads } from "../storage/heads.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader } from "../storage/reader.ts";
import { type Effect, walkBack } from "./effects.ts";

const effect = (component: number, zone: string | null, { ticket }: Change, dirty: Range, moved = NO_TIME): Effect => ({
  component,
  zone,
  ticket,
  dirty: [dirty],
  moved: [moved],
});

async function ownZones({ tx }: Context, keys: readonly number[]): Promise<Map<number, string | null>> {
  return new Map((await componentsByKey(tx, [...new Set(keys)])).map(({ key, zone }) => [key, zone]));
}

const movesStart = ({ from, to, movedFrom }: Change) =>
  movedFrom === -Infinity || (from <= movedFrom && movedFrom < to);

async function effectsOfSamples(
  context: Context,
  { column, variable }: Dependent,
  changes: readonly Change[],
): Promise<Effect[]> {
  const { input } = variable;
  const [mindsStart, mindsEmptiness] = [isMissedUntilFirst(column, variable), isMissedWhileUnwritten(column, variable)];
  const streams = changes.map(({ component }) => ({ component, column: input.id }));
  const keys = streams.map(({ component }) => component);
  const [zones, heads] = await Promise.all([
    ownZones(context, keys),
    needsNeighbours(variable) ? loadHeads(context.tx, streams) : streams.map(emptyHead),
  ]);
  const prefetcher = new Prefetcher(context);
  const reads = changes.map((change, i) => {
    const reader = new StreamReader(context, heads[i] as Head);
    const looksAhead = needsNeighbours(variable) && !isEmpty(change) && change.to <= reader.head.last;
    return { change, reader, batch: looksAhead ? prefetcher.add(reader, { from: change.to, to: change.to + 1 }) : -1 };
  });
  const effects: Effect[] = [];
  for (const { change, reader, batch } of reads) {
    await prefetcher.ready(batch);
    const zone = zones.get(change.component) ?? null;
    const grid = gridIfKnown(input.cycle, zoneOf(input.template, zone));
    // If a chunk is damaged, the run that reads it reports that; it must not stop the queue.
    const dirty = isEmpty(change)
      ? NO_TIME
      : await influenceOf(
          { variable, reader, grid },
          change,
          variable.path.length === 0 ? zoneOf(input.template, zone) : null,
        ).catch(() => ALL_TIME);
    const moved = { from: change.movedFrom, to: grid.endOf(change.movedTo - 1) };
    const movesNotices = (mindsStart && movesStart(change)) || (mindsEmptiness && change.movedFrom === -Infinity);
    effects.push(effect(change.component, zone, change, movesNotices ? hull(dirty, moved) : dirty, moved));
  }
  return effects;
}

/** The effects on the components at which the hop begins, of changes to its link. */
async function effectsOfLinks(context: Context, hop: Extract<Hop, { link: unknown }>, changes: readonly Change[]) {
  if (hop.kind === "forward") {
    const zones = await ownZones(
      context,
      changes.map(({ component }) => component),
    );
    return changes.map((change) => effect(change.component, zones.get(change.component) ?? null, change, change));
  }
  const byTarget = groupBy(changes, ({ target }) => target as string);
  const named = await componentsNamedBy(context.tx, (hop.link.references as Template).id, [...byTarget.keys()]);
  return named.flatMap(
    ({ target, key, zone }) => byTarget.get(target)?.map((change) => effect(key, zone, change, change)) ?? [],
  );
}

/** The same, of components that came or went at the hop's far end. */
async function effectsOfComponents(
  context: Context,
  { column, variable, hop: position }: Dependent,
  changes: readonly Change[],
) {
  const hop = variable.path[position] as Hop;
  const byName = new Map(changes.toReversed().map((change) => [change.target as string, change]));
  if (hop.kind === "fixed" || hop.kind === "all") {
    const relevant = hop.kind === "all" ? changes : changes.filter(({ target }) => target === hop.component);
    const oldest = relevant.reduce<Change | null>((a, b) => (a && a.ticket <= b.ticket ? a : b), null);
    if (!oldest) return [];
    // A new component with no samples changes only what counts members, or names it.
    const minds =
      hop.kind === "fixed" ||
      alwaysHasValue(variable) ||
      variable.requireAll ||
      variable.fan === "NONE" ||
      position < variable.path.length - 1;
    const dirty = minds || relevant.some((change) => !isEmpty(change)) ? ALL_TIME : NO_TIME;
    const readers = await componentsUnder(context.tx, column.template.id, null);
    return readers.map(({ key, zone }) => effect(key, zone, oldest, dirty, ALL_TIME));
  }
  const links = await linksNaming(context.tx, hop.link.id, [...byName.keys()]);
  const asLinkChanges = links.map(({ component, from, to, target }) => ({
    ...(byName.get(target) as Change),
    component,
    from,
    to,
  }));
  return effectsOfLinks(context, hop, asLinkChanges);
}

async function firstEffects(
  context: Context,
  reader: Dependent,
  subject: number,
  changes: readonly Change[],
): Promise<Effect[]> {
  const hop = reader.variable.path[reader.hop];
  const relevant = changes.filter(({ target }) => (target === null) === (hop === undefined));
  if (relevant.length === 0) return [];
  if (!hop) return effectsOfSamples(context, reader, relevant);
  return "link" in hop && hop.link.id === subject
    ? effectsOfLinks(context, hop, relevant)
    : effectsOfComponents(context, reader, relevant);
}

async function staleRangesOf(
  context: Context,
  reader: Dependent,
  subject: number,
  changes: readonly Change[],
  leaking?: Set<number>,
) {
  const { column, variable } = reader;
  const effects = await firstEffects(context, reader, subject, changes);
  const series = column.derivation.script?.series;
  const rowCycle = series ? variable.cycle : column.cycle;
  const slackMs = linkSlackMs(variable, rowCycle === null);
  const onLeak = leaking && subject === variable.input.id ? () => leaking.add(subject) : undefined;
  const reached = await walkBack(
    context.tx,
    column.template,
    variable.path.slice(0, reader.hop),
    effects,
    slackMs,
    onLeak,
  );
  return reached.flatMap(({ component, zone: ownZone, ticket, dirty }): StaleRange[] => {
    const zone = zoneOf(column.template, ownZone);
    const [output, windows] = [gridIfKnown(rowCycle, zone), gridIfKnown(variable.cycle, zone)];
    const reading = dirty.map((range) => rowsReading(output, variable, windows, range));
    const isPaged = series && hasRules(series.page.zone ?? zone);
    const rows = normalize(isPaged ? reading.map((range) => pagesReading(series, zone, range)) : reading);
    return (rows.length > 0 ? rows : [NO_TIME]).map(({ from, to }) => ({
      component,
      column: column.id,
      from,
      to,
      ticket,
    }));
  });
}

/**
 * `wanted` picks the columns whose stale ranges are of interest. `leaking` gets the ids of the columns with a change
 * that may have found no link on its way to a fan.
 */
export async function expand(
  context: Context,
  changes: readonly Change[],
  wanted = (_: DerivedColumn) => true,
  leaking?: Set<number>,
) {
  const found: StaleRange[][] = [];
  for (const [subject, ofSubject] of groupBy(changes, (change) => change.subject)) {
    for (const reader of dependentsOf(context.catalog, subject)) {
      if (wanted(reader.column)) found.push(await staleRangesOf(context, reader, subject, ofSubject, leaking));
    }
    // A new component's own streams have all their history to derive.
    for (const column of derivedAmong(context.catalog.columns).filter(
      (each) => each.template.id === subject && wanted(each),
    )) {
      const tickets = new Map(ofSubject.map(({ component, ticket }) => [component, ticket]));
      found.push(
        [...tickets].map(([component, ticket]) => ({
          component,
          column: column.id,
          from: -Infinity,
          to: Infinity,
          ticket,
        })),
      );
    }
  }
  return found.flat();
}
