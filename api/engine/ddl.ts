// Brings stored data in line with new definitions.
import { replaceCatalog } from "../../db/catalog.ts";
import { deleteCheckpoints } from "../../db/checkpoints.ts";
import { deleteComponentsOfTemplate } from "../../db/components.ts";
import { componentsWithSamples, loadHeads } from "../../db/heads.ts";
import { deleteLinkRowsOfColumn } from "../../db/links.ts";
import { removeColumns } from "../../db/removal.ts";
import { makeColumnStale } from "../../db/stale.ts";
import { applyDdl as applyToCatalog } from "../language/apply.ts";
import type { Column } from "../language/definitions.ts";
import { saveCatalog } from "../language/stored.ts";
import { ALL_TIME } from "../time/ranges.ts";
import type { Context } from "./context.ts";
import { faultColumnsOf } from "./derive/faults.ts";
import { gridOn, samplesInTheWay } from "./grids.ts";
import { derivedAmong, readersOf } from "./readers.ts";
import { deletionOf } from "./updates/update.ts";
import { updateLinkRows } from "./write/link-rows.ts";

async function refuseIfSamplesWouldMove({ tx }: Context, old: Column, column: Column): Promise<void> {
  const reshaped = old.kind !== column.kind || column.derivation !== null;
  const sameGrid = (zone: string | null) => gridOn(old, zone) === gridOn(column, zone);
  if (!reshaped && JSON.stringify(old.cycle) === JSON.stringify(column.cycle) && sameGrid(null)) return;
  const holders = await componentsWithSamples(tx, column.template.id, column.id);
  if (!holders.some(({ zone }) => reshaped || !sameGrid(zone))) return;
  const change = column.derivation ? "become derived" : "change its kind, or its intervals through their cycle or zone";
  throw samplesInTheWay(`${column.template.name}.${column.name}`, change, "add a new column");
}

async function buildLinkRows(context: Context, column: Column): Promise<void> {
  const holders = await componentsWithSamples(context.tx, column.template.id, column.id);
  const heads = await loadHeads(
    context.tx,
    holders.map(({ key }) => ({ component: key, column: column.id })),
  );
  await updateLinkRows(
    context,
    heads.map((head) => ({ head, range: ALL_TIME })),
  );
}

/** Gives the number of statements. */
export async function applyDdl(context: Context, sql: string): Promise<number> {
  const { tx, catalog: before } = context;
  const { catalog: after, statements } = applyToCatalog(before, sql, context.now);
  const stale = new Set<Column>();

  for (const old of before.columns.values()) {
    const column = after.columns.get(old.id);
    if (column && !old.derivation) await refuseIfSamplesWouldMove(context, old, column);
    if (!column || !old.derivation !== !column.derivation) {
      await removeColumns(tx, old.template.id, [old.id, ...faultColumnsOf(old.id)]);
      context.updates.push(deletionOf(old, null));
      for (const reader of readersOf(after, old.id)) stale.add(reader.column);
    }
    if (old.references && !column?.references) await deleteLinkRowsOfColumn(tx, old.id);
    if (!old.references && column?.references) await buildLinkRows(context, column);
  }
  for (const { id, name } of before.templates.values()) {
    if (after.templates.get(name)?.id !== id) await deleteComponentsOfTemplate(tx, id);
  }
  for (const column of derivedAmong(after.columns)) {
    if (column.derivation.fingerprint !== before.columns.get(column.id)?.derivation?.fingerprint) stale.add(column);
  }
  for (const { template, id } of stale) {
    await deleteCheckpoints(tx, template.id, id);
    await makeColumnStale(tx, template.id, id);
  }
  await replaceCatalog(tx, saveCatalog(after));
  return statements;
}
