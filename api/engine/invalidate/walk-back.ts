// Carries effects from the end of a path to its start, as far as the links let them through.
import type { Transaction } from "../../../db/connection/database.ts";
import type { Hop, Template } from "../../language/definitions.ts";
import { EDGE_CELLS, FAR, FROM, type Nodes, TO } from "../graph/edge-store.ts";
import { edgesOf, type LinkHop, roughEdges, type SelectingHop, selectedBy, TooWide, turned } from "../graph/edges.ts";
import { EffectMerger, type Effects, merged } from "./effects.ts";

/** Hears of a component at the path's end whose change may have found no link to one that fans it in. Null stands for any. */
export type OnLeak = (component: number | null) => void;

/** The effects, whatever their components, on every component of a template. */
export async function onEvery(tx: Transaction, template: Template, effects: Effects): Promise<Effects> {
  const once = merged({ ...effects, components: new Float64Array(effects.components.length) });
  if (once.components.length === 0) return once;
  const everyone = await selectedBy(tx, { kind: "all", template, folder: null });
  const merger = new EffectMerger(everyone.length / EDGE_CELLS);
  for (let at = 0; at < everyone.length; at += EDGE_CELLS) {
    for (let i = 0; i < once.components.length; i++) once.components[i] = everyone[at + FAR] as number;
    merger.addAll(once);
  }
  return merger.merged();
}

async function backOverSelection(tx: Transaction, owner: Template, hop: SelectingHop, effects: Effects) {
  const cells = await selectedBy(tx, hop);
  const { components, tickets, froms, tos, movedFroms, movedTos } = effects;
  const read = new EffectMerger();
  // Both are in the order of their keys.
  for (let i = 0, low = 0; i < components.length; i++) {
    const component = components[i] as number;
    for (let high = cells.length / EDGE_CELLS; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((cells[middle * EDGE_CELLS + FAR] as number) < component) low = middle + 1;
      else high = middle;
    }
    if (cells[low * EDGE_CELLS + FAR] !== component) continue;
    read.add(
      0,
      tickets[i] as number,
      froms[i] as number,
      tos[i] as number,
      movedFroms[i] as number,
      movedTos[i] as number,
    );
  }
  return onEvery(tx, owner, read.merged());
}

function nodesOf({ components, froms, tos, movedFroms, movedTos }: Effects, slackMs: number): Nodes {
  const nodes = { components, froms: new Float64Array(froms.length), tos: new Float64Array(froms.length) };
  for (let i = 0; i < froms.length; i++) {
    nodes.froms[i] = Math.min(froms[i] as number, movedFroms[i] as number) - slackMs;
    nodes.tos[i] = Math.max(tos[i] as number, movedTos[i] as number) + slackMs;
  }
  return nodes;
}

async function backOverLink(tx: Transaction, hop: LinkHop, effects: Effects, slackMs: number, onLeak?: OnLeak) {
  const nodes = nodesOf(effects, slackMs);
  const { starts, ends, cells } = await edgesOf(tx, turned(hop), nodes).catch((error) => {
    if (!(error instanceof TooWide)) throw error;
    // Making too much stale costs only time.
    onLeak?.(null);
    return roughEdges(tx, turned(hop), nodes);
  });
  const { components, tickets, froms, tos, movedFroms, movedTos } = effects;
  const merger = new EffectMerger();
  for (let i = 0; i < components.length; i++) {
    const from = froms[i] as number;
    const to = tos[i] as number;
    let leaks = from < to;
    for (let at = starts[i] as number; at < (ends[i] as number); at += EDGE_CELLS) {
      const linkFrom = cells[at + FROM] as number;
      const linkTo = cells[at + TO] as number;
      if (linkFrom <= from && to <= linkTo) leaks = false;
      merger.add(
        cells[at + FAR] as number,
        tickets[i] as number,
        Math.max(from, linkFrom - slackMs),
        Math.min(to, linkTo + slackMs),
        Math.max(movedFroms[i] as number, linkFrom),
        Math.min(movedTos[i] as number, linkTo),
      );
    }
    if (leaks && hop.kind === "reverse") onLeak?.(components[i] as number);
  }
  return merger.merged();
}

/** Gives the effects on the components of `owner`, at which the path starts. */
export async function walkBack(
  tx: Transaction,
  owner: Template,
  path: readonly Hop[],
  start: Effects,
  slackMs: number,
  onLeak?: OnLeak,
): Promise<Effects> {
  let effects = path.length > 0 ? merged(start) : start;
  for (const [i, hop] of path.toReversed().entries()) {
    if (effects.components.length === 0) break;
    effects = await ("link" in hop
      ? backOverLink(tx, hop, effects, slackMs, i === 0 ? onLeak : () => onLeak?.(null))
      : backOverSelection(tx, owner, hop, effects));
  }
  return effects;
}
