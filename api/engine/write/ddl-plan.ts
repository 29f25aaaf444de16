// What new definitions would do to stored data. Nothing here writes.

import { countComponentRows } from "../../../db/queries/components.ts";
import { componentsWithSamples, countSamples } from "../../../db/queries/heads.ts";
import { applyDdl } from "../../language/apply.ts";
import type { Column, Template } from "../../language/definitions.ts";
import type { Context } from "../model/context.ts";
import { dependentsOf, derivedAmong } from "../model/dependents.ts";
import { gridOn, samplesInTheWay } from "../model/grids.ts";
import { type Counts, rowsBeforeEffective, samplesHiddenByType } from "./ddl-losses.ts";

export interface Removal extends Counts {
  cause: "DROPPED" | "NO_LONGER_DERIVED" | "EFFECTIVE" | "TYPE";
  template: string;
  /** Null for the whole template. */
  column: string | null;
}

export interface DdlPlan {
  statements: number;
  removals: Removal[];
  removedCycles: string[];
  removedFilters: string[];
  derivations: { template: string; column: string; isNew: boolean }[];
}

async function refuseIfSamplesWouldMove({ tx }: Context, old: Column, column: Column): Promise<void> {
  const reshaped = old.kind !== column.kind || column.derivation !== null;
  const sameGrid = (zone: string | null) => gridOn(old, zone) === gridOn(column, zone);
  if (!reshaped && JSON.stringify(old.cycle) === JSON.stringify(column.cycle) && sameGrid(null)) return;
  const holders = await componentsWithSamples(tx, column.template.id, column.id);
  if (!holders.some(({ zone }) => reshaped || !sameGrid(zone))) return;
  const change = column.derivation ? "become derived" : "change its kind, or its intervals through their cycle or zone";
  throw samplesInTheWay(`${column.template.name}.${column.name}`, change, "add a new column");
}

/** Refuses all that applying the DDL would. `emptied` columns lose their samples, and `stale` ones are derived in full. */
export async function effectsOf(context: Context, sql: string) {
  const { catalog: before } = context;
  const { catalog: after, statements } = applyDdl(before, sql, context.now);
  const emptied: Column[] = [];
  for (const old of before.columns.values()) {
    const column = after.columns.get(old.id);
    if (column && !old.derivation) await refuseIfSamplesWouldMove(context, old, column);
    if (!column || !old.derivation !== !column.derivation) emptied.push(old);
  }
  const redefined = derivedAmong(after.columns).filter(
    ({ id, derivation }) => derivation.fingerprint !== before.columns.get(id)?.derivation?.fingerprint,
  );
  const deprived = emptied.flatMap(({ id }) => dependentsOf(after, id).map(({ column }) => column));
  const dropped = [...before.templates.values()].filter(({ id, name }) => after.templates.get(name)?.id !== id);
  return { after, statements, emptied, dropped, stale: new Set([...deprived, ...redefined]) };
}

async function removalOfTemplate({ tx }: Context, { id, name, columns }: Template): Promise<Removal> {
  const all = { templates: [id], folder: null, hasOwnZone: null, name: null, linked: null };
  const columnIds = [...columns.values()].map((column) => column.id);
  const { samples } = await countSamples(tx, columnIds);
  return { cause: "DROPPED", template: name, column: null, components: await countComponentRows(tx, all), samples };
}

export async function planDdl(context: Context, sql: string): Promise<DdlPlan> {
  const { tx, catalog: before } = context;
  const { after, statements, emptied, dropped, stale } = await effectsOf(context, sql);
  const removals: Removal[] = [];
  for (const template of dropped) removals.push(await removalOfTemplate(context, template));
  for (const { id, name, template } of emptied.filter((column) => !dropped.includes(column.template))) {
    const counts = await countSamples(tx, [id]);
    const cause = after.columns.has(id) ? "NO_LONGER_DERIVED" : "DROPPED";
    if (counts.samples > 0 || cause === "DROPPED")
      removals.push({ cause, template: template.name, column: name, ...counts });
  }
  for (const old of before.columns.values()) {
    const column = after.columns.get(old.id);
    if (!column) continue;
    const counts = await (old.derivation ? rowsBeforeEffective : samplesHiddenByType)(context, old, column);
    const cause = old.derivation ? "EFFECTIVE" : "TYPE";
    if (counts.samples > 0) removals.push({ cause, template: old.template.name, column: old.name, ...counts });
  }
  return {
    statements,
    removals,
    removedCycles: [...before.cycles.keys()].filter((name) => !after.cycles.has(name)),
    removedFilters: [...before.filters.keys()].filter((name) => !after.filters.has(name)),
    derivations: [...stale].map(({ id, name, template }) => ({
      template: template.name,
      column: name,
      isNew: !before.columns.get(id)?.derivation,
    })),
  };
}
