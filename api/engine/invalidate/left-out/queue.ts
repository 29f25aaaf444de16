// Turns changes of samples, links, components and definitions into ranges to check for samples that are left out.
import { areStale, insertStale, makeColumnStale } from "../../../../db/queries/stale.ts";
import { takeTicket } from "../../../../db/queries/tickets.ts";
import type { Catalog, Column } from "../../../language/definitions.ts";
import { ALL_TIME } from "../../../time/ranges.ts";
import type { LinkHop } from "../../graph/edges.ts";
import { distinctKeys } from "../../graph/key-index.ts";
import type { Context } from "../../model/context.ts";
import { faultColumn } from "../../model/faults.ts";
import type { StaleRanges } from "../../model/queues.ts";
import { removeColumns } from "../../storage/removal.ts";
import type { ChangeSet } from "../change-sets.ts";
import { EffectMerger, type Effects } from "../effects.ts";
import { asLinkChanges } from "../link-effects.ts";
import { walkBack } from "../walk-back.ts";
import { doubtfulAmong } from "./check.ts";
import { distinctPaths, type Routed, routedIn, targetOf } from "./routes.ts";

/** The streams with a changed sample that may have found no link on its way to a fan. */
export class Leaks {
  /** By column. Null stands for any component. */
  private readonly components = new Map<number, Set<number | null>>();

  add(column: number, component: number | null): void {
    this.components.set(column, (this.components.get(column) ?? new Set()).add(component));
  }

  in(column: number): ReadonlySet<number | null> | undefined {
    return this.components.get(column);
  }
}

/** Only the changed times count here, and no moved start or reach. */
function addRanges(
  merger: EffectMerger,
  { components, tickets, froms, tos }: Effects,
  counts = (_: number) => true,
): void {
  for (let i = 0; i < components.length; i++) {
    const key = components[i] as number;
    if (counts(key)) merger.add(key, tickets[i] as number, froms[i] as number, tos[i] as number, Infinity, -Infinity);
  }
}

/** The changes to the hop's link: it moved, or whom it names came or went. */
async function relinked({ tx }: Context, hop: LinkHop, sets: readonly ChangeSet[]): Promise<Effects> {
  const merger = new EffectMerger();
  for (const set of sets.filter(({ targets }) => targets !== null)) {
    const changes = set.column === targetOf(hop).id ? await asLinkChanges(tx, hop.link, set) : set;
    if (changes?.column === hop.link.id) addRanges(merger, changes);
  }
  return merger.merged();
}

async function effectsOn(context: Context, { column, routes }: Routed, sets: readonly ChangeSet[], leaks: Leaks) {
  const merger = new EffectMerger();
  const leaking = leaks.in(column.id);
  const mindsAll = leaking?.has(null) || routes.some(({ isFannedIn }) => !isFannedIn);
  for (const set of mindsAll || leaking ? sets : []) {
    if (set.column === column.id && !set.targets)
      addRanges(merger, set, (key) => mindsAll || Boolean(leaking?.has(key)));
  }
  for (const hops of distinctPaths(routes)) {
    for (const [i, hop] of hops.entries()) {
      const start = await relinked(context, hop, sets);
      addRanges(merger, await walkBack(context.tx, column.template, hops.slice(0, i), start, 0));
    }
  }
  return merger.merged();
}

/** Changed samples that have found their links cost no statement. */
export async function rangesToCheck(
  context: Context,
  sets: readonly ChangeSet[],
  leaks: Leaks,
): Promise<StaleRanges[]> {
  const found: StaleRanges[] = [];
  for (const routed of routedIn(context.catalog)) {
    const effects = await effectsOn(context, routed, sets, leaks);
    if (effects.components.length === 0) continue;
    const keys = [...distinctKeys(effects.components)];
    // A check that is queued may be under way on an older snapshot, and about to store a notice.
    const [doubtful, queued] = await Promise.all([
      doubtfulAmong(context, routed, keys),
      areStale(
        context.tx,
        keys.map((component) => ({ component, column: routed.queue })),
      ),
    ]);
    const due = new Set([...doubtful.map(({ component }) => component.key), ...keys.filter((_, i) => queued[i])]);
    const merger = new EffectMerger();
    addRanges(merger, effects, (key) => due.has(key));
    found.push(...merger.staleRanges(routed.queue));
  }
  return found;
}

/** For streams that got their samples without a change, as copies do. */
export async function checkInFull(
  { tx, catalog }: Context,
  columns: readonly Column[],
  components: readonly { key: number }[],
) {
  const routed = routedIn(catalog).filter(({ column }) => columns.includes(column));
  if (routed.length === 0) return;
  const ticket = await takeTicket(tx);
  await insertStale(
    tx,
    routed.flatMap(({ queue }) =>
      components.map(({ key }) => ({ component: key, column: queue, ...ALL_TIME, ticket })),
    ),
  );
}

/** Checks again the columns whose routes differ between two catalogs, and clears those that have none left. */
export async function followRoutes({ tx }: Pick<Context, "tx">, before: Catalog, after: Catalog): Promise<void> {
  const [old, fresh] = [routedIn(before), routedIn(after)];
  for (const { column, causes, queue } of old) {
    if (fresh.some((routed) => routed.queue === queue)) continue;
    const hidden = causes.map((cause) => faultColumn(column.id, cause));
    await removeColumns(tx, column.template.id, hidden);
  }
  for (const { column, queue, fingerprint } of fresh) {
    const isSame = old.some((routed) => routed.queue === queue && routed.fingerprint === fingerprint);
    if (!isSame) await makeColumnStale(tx, column.template.id, queue);
  }
}
