// Brings stored data in line with new definitions.
import { replaceCatalog } from "../../../db/queries/catalog.ts";
import { deleteCheckpoints } from "../../../db/queries/checkpoints.ts";
import { deleteComponentsOfTemplate } from "../../../db/queries/components.ts";
import { componentsWithSamples } from "../../../db/queries/heads.ts";
import { deleteLinkRowsOfColumn } from "../../../db/queries/links.ts";
import { makeColumnStale } from "../../../db/queries/stale.ts";
import type { Column } from "../../language/definitions.ts";
import { saveCatalog } from "../../language/stored.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { followRoutes } from "../invalidate/left-out/queue.ts";
import type { Context } from "../model/context.ts";
import { faultColumnsOf } from "../model/faults.ts";
import { deletionOf } from "../model/update.ts";
import { loadHeads } from "../storage/heads.ts";
import { removeColumns } from "../storage/removal.ts";
import { recordNewZones } from "../storage/zone-records.ts";
import { effectsOf } from "./ddl-plan.ts";
import { updateLinkRows } from "./link-rows.ts";
import { zonesNamed } from "./zone-uses.ts";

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
  const { after, statements, emptied, dropped, stale } = await effectsOf(context, sql);
  for (const old of emptied) {
    await removeColumns(tx, old.template.id, [old.id, ...faultColumnsOf(old.id)]);
    context.updates.push(deletionOf(old, null));
  }
  for (const old of before.columns.values()) {
    const column = after.columns.get(old.id);
    if (old.references && !column?.references) await deleteLinkRowsOfColumn(tx, old.id);
    if (!old.references && column?.references) await buildLinkRows(context, column);
  }
  for (const { id } of dropped) await deleteComponentsOfTemplate(tx, id);
  for (const { template, id } of stale) {
    await deleteCheckpoints(tx, template.id, id);
    await makeColumnStale(tx, template.id, id);
  }
  await followRoutes(context, before, after);
  await recordNewZones(context, zonesNamed(after));
  await replaceCatalog(tx, saveCatalog(after));
  return statements;
}
