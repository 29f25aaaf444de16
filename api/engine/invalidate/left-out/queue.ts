// Turns changes of samples, links, components and definitions into ranges to check for samples that are left out.
import type { Change } from "../../../../db/queries/changes.ts";
import { linksNaming } from "../../../../db/queries/links.ts";
import { insertStale, makeColumnStale, type StaleRange } from "../../../../db/queries/stale.ts";
import { takeTicket } from "../../../../db/queries/tickets.ts";
import { groupBy } from "../../../groups.ts";
import type { Catalog, Column } from "../../../language/definitions.ts";
import { ALL_TIME, isEmpty } from "../../../time/ranges.ts";
import type { LinkHop } from "../../graph/edges.ts";
import type { Context } from "../../model/context.ts";
import { faultColumn } from "../../model/faults.ts";
import { removeColumns } from "../../storage/removal.ts";
import { type Effect, walkBack } from "../effects.ts";
import { doubtfulAmong } from "./check.ts";
import { type Routed, routedIn, targetOf } from "./routes.ts";

type BySubject = ReadonlyMap<number, Change[]>;

const effectOf = ({ component, ticket, from, to }: Pick<Change, "component" | "ticket" | "from" | "to">): Effect => ({
  component,
  zone: null,
  ticket,
  dirty: [{ from, to }],
  moved: [],
});

/** On the components that hold the hop's link: it changed, or whom it names came or went. */
async function effectsAt({ tx }: Context, hop: LinkHop, changes: BySubject): Promise<Effect[]> {
  const relinked = changes.get(hop.link.id)?.filter(({ target }) => target !== null) ?? [];
  const names = new Map(changes.get(targetOf(hop).id)?.map(({ target, ticket }) => [target as string, ticket]));
  const naming = names.size > 0 ? await linksNaming(tx, hop.link.id, [...names.keys()]) : [];
  return [...relinked, ...naming.map((row) => ({ ...row, ticket: names.get(row.target) as number }))].map(effectOf);
}

async function effectsOn(context: Context, { column, routes }: Routed, changes: BySubject, leaks: boolean) {
  const mindsSamples = leaks || routes.some(({ isFannedIn }) => !isFannedIn);
  const own = mindsSamples ? (changes.get(column.id) ?? []) : [];
  const effects = [own.filter((change) => change.target === null && !isEmpty(change)).map(effectOf)];
  const paths = new Map(routes.map(({ hops }) => [hops.map(({ link }) => link.id).join(), hops]));
  for (const hops of paths.values()) {
    for (const [i, hop] of hops.entries()) {
      const start = await effectsAt(context, hop, changes);
      effects.push(await walkBack(context.tx, column.template, hops.slice(0, i), start, 0));
    }
  }
  return effects.flat();
}

/** `leaking` has the columns with a changed sample that found no link on its way to a fan. Others cost no statement. */
export async function rangesToCheck(context: Context, changes: readonly Change[], leaking: ReadonlySet<number>) {
  const bySubject = groupBy(changes, ({ subject }) => subject);
  const found: StaleRange[] = [];
  for (const routed of routedIn(context.catalog)) {
    const effects = await effectsOn(context, routed, bySubject, leaking.has(routed.column.id));
    if (effects.length === 0) continue;
    const byComponent = groupBy(effects, ({ component }) => component);
    for (const {
      component: { key },
    } of await doubtfulAmong(context, routed, [...byComponent.keys()])) {
      for (const { ticket, dirty } of byComponent.get(key) ?? []) {
        for (const { from, to } of dirty) found.push({ component: key, column: routed.queue, from, to, ticket });
      }
    }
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
