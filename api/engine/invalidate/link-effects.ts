// The effects of changes to links, and of components that came or went, on the components at which a hop begins.
import type { Transaction } from "../../../db/connection/database.ts";
import { componentsNamedBy } from "../../../db/queries/components.ts";
import { holdersNaming } from "../../../db/queries/links.ts";
import { groupBy } from "../../groups.ts";
import type { Column, Hop, Template } from "../../language/definitions.ts";
import { ALL_TIME, NO_TIME } from "../../time/ranges.ts";
import { componentsWithIds } from "../graph/directory.ts";
import type { LinkHop } from "../graph/edges.ts";
import type { Context } from "../model/context.ts";
import type { Dependent } from "../model/dependents.ts";
import { alwaysHasValue } from "../model/traits.ts";
import { type ChangeSet, setsOf } from "./change-sets.ts";
import { EffectMerger, type Effects, NO_EFFECTS } from "./effects.ts";
import { onEvery } from "./walk-back.ts";

const UUID_LENGTH = 36;

export async function effectsOfLinks(context: Context, hop: LinkHop, changes: ChangeSet): Promise<Effects> {
  if (hop.kind === "forward") return changes;
  const template = hop.link.references as Template;
  const targets = changes.targets as string[];
  const uuids = [...new Set(targets.filter(({ length }) => length === UUID_LENGTH))];
  const [{ keys }, named] = await Promise.all([
    componentsWithIds(context, template, targets),
    uuids.length > 0 ? componentsNamedBy(context.tx, template.id, uuids) : [],
  ]);
  const byUuid = groupBy(named, ({ target }) => target);
  const merger = new EffectMerger();
  const add = (key: number, i: number) =>
    merger.add(
      key,
      changes.tickets[i] as number,
      changes.froms[i] as number,
      changes.tos[i] as number,
      Infinity,
      -Infinity,
    );
  for (let i = 0; i < keys.length; i++) {
    if (keys[i] !== 0) add(keys[i] as number, i);
    if (byUuid.size > 0) for (const { key } of byUuid.get(targets[i] as string) ?? []) add(key, i);
  }
  return merger.merged();
}

/** A component that comes or goes changes the links that name it. Null if none does. */
export async function asLinkChanges(tx: Transaction, link: Column, { targets, tickets }: ChangeSet) {
  const oldest = new Map<string, number>();
  targets?.forEach((name, i) => {
    oldest.set(name, Math.min(tickets[i] as number, oldest.get(name) ?? Infinity));
  });
  const holders = await holdersNaming(tx, link.id, [...oldest.keys()]);
  const moved = { movedFrom: Infinity, movedTo: -Infinity };
  const changes = holders.map((row) => ({
    ...row,
    ...moved,
    subject: link.id,
    ticket: oldest.get(row.target) as number,
  }));
  return setsOf(changes)[0] ?? null;
}

/** The components came or went at the hop's far end. */
export async function effectsOfComponents(
  context: Context,
  dependent: Dependent,
  changes: ChangeSet,
): Promise<Effects> {
  const { column, variable, hop: position } = dependent;
  const hop = variable.path[position] as Hop;
  if ("link" in hop) {
    const relinked = await asLinkChanges(context.tx, hop.link, changes);
    return relinked ? effectsOfLinks(context, hop, relinked) : NO_EFFECTS;
  }
  // A new component with no samples changes only what counts members, or names it.
  const minds =
    hop.kind === "fixed" ||
    alwaysHasValue(variable) ||
    variable.requireAll ||
    variable.fan === "NONE" ||
    position < variable.path.length - 1;
  const merger = new EffectMerger();
  changes.targets?.forEach((name, i) => {
    if (hop.kind === "fixed" && name !== hop.component) return;
    const { from, to } = minds || (changes.froms[i] as number) < (changes.tos[i] as number) ? ALL_TIME : NO_TIME;
    merger.add(0, changes.tickets[i] as number, from, to, -Infinity, Infinity);
  });
  return onEvery(context.tx, column.template, merger.merged());
}
