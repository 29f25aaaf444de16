import type { Transaction } from "../../../db/connection/database.ts";
import { componentsByKey, componentsUnder, keysUnder } from "../../../db/queries/components.ts";
import type { Edge } from "../../../db/queries/links.ts";
import { groupBy } from "../../groups.ts";
import type { Hop, Template } from "../../language/definitions.ts";
import { clip, extent, hull, NO_TIME, normalize, type Range } from "../../time/ranges.ts";
import { edgesAlong, linkEdges, TooWide, turned } from "../graph/edges.ts";

/** What changes have done to whatever is read through one component. */
export interface Effect {
  component: number;
  zone: string | null;
  ticket: number;
  /** When values or members may differ. */
  dirty: Range[];
  /** When a link makes a moved start or reach matter. */
  moved: Range[];
}

/** One effect for each component that has any, with normalized ranges. */
function merged(effects: readonly Effect[]): Effect[] {
  const all: Effect[] = [];
  for (const group of groupBy(effects, ({ component }) => component).values()) {
    const { component, zone } = group[0];
    let ticket = Infinity;
    const [dirty, moved]: [Range[], Range[]] = [[], []];
    for (const effect of group) {
      ticket = Math.min(ticket, effect.ticket);
      for (const range of effect.dirty) dirty.push(range);
      for (const range of effect.moved) moved.push(range);
    }
    all.push({ component, zone, ticket, dirty: normalize(dirty), moved: normalize(moved) });
  }
  return all.filter(({ dirty, moved }) => dirty.length + moved.length > 0);
}

const padded = ({ from, to }: Range, slackMs: number): Range => ({ from: from - slackMs, to: to + slackMs });

/** Whether one link holds throughout the dirty ranges of each effect. */
function allPass(effects: ReadonlyMap<number, Effect>, edges: readonly Edge[]): boolean {
  let unlinked = 0;
  for (const { dirty } of effects.values()) if (dirty.length > 0) unlinked++;
  for (const { near, from, to } of edges) {
    const { dirty } = effects.get(near) as Effect;
    const needed = dirty.length > 0 && extent(dirty);
    if (needed && from <= needed.from && needed.to <= to) unlinked--;
  }
  return unlinked === 0;
}

async function stepBack(
  tx: Transaction,
  owner: Template,
  hop: Hop,
  effects: readonly Effect[],
  slackMs: number,
  onLeak?: () => void,
): Promise<Effect[]> {
  const byComponent = new Map(effects.map((effect) => [effect.component, effect]));
  if (hop.kind === "fixed" || hop.kind === "all") {
    const keys = [...byComponent.keys()];
    const changed =
      hop.kind === "all"
        ? await keysUnder(tx, keys, hop.folder)
        : (await componentsByKey(tx, keys)).filter(({ id, uuid }) => hop.component === id || hop.component === uuid);
    const [read] = merged(changed.map(({ key }) => ({ ...(byComponent.get(key) as Effect), component: 0 })));
    if (!read) return [];
    return (await componentsUnder(tx, owner.id, null)).map(({ key, zone }) => ({ ...read, component: key, zone }));
  }
  const nodes = effects.map(({ component, dirty, moved }) => ({
    component,
    ...padded([...dirty, ...moved].reduce(hull, NO_TIME), slackMs),
  }));
  const edges = await edgesAlong(tx, turned(hop), nodes).catch((error) => {
    if (!(error instanceof TooWide)) throw error;
    // Making too much stale costs only time.
    onLeak?.();
    return linkEdges(tx, turned(hop), nodes, "onePerPair");
  });
  if (onLeak && hop.kind === "reverse" && !allPass(byComponent, edges)) onLeak();
  return edges.map((edge) => {
    const { ticket, dirty, moved } = byComponent.get(edge.near) as Effect;
    return {
      component: edge.far,
      zone: edge.zone,
      ticket,
      dirty: clip(dirty, padded(edge, slackMs)),
      moved: clip(moved, edge),
    };
  });
}

/**
 * Carries effects from the end of a path to the components of `owner` at its start, as far as the links let them through.
 * `onLeak` is called if some may have found no link to a component that fans them in.
 */
export async function walkBack(
  tx: Transaction,
  owner: Template,
  path: readonly Hop[],
  start: readonly Effect[],
  slackMs: number,
  onLeak?: () => void,
) {
  let effects = merged(start);
  for (const hop of path.toReversed()) {
    if (effects.length > 0) effects = merged(await stepBack(tx, owner, hop, effects, slackMs, onLeak));
  }
  return effects;
}
