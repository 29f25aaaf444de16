import { replaceCatalog } from "../../../db/queries/catalog.ts";
import { type ComponentRow, updateComponentRows } from "../../../db/queries/components.ts";
import { insertStale } from "../../../db/queries/stale.ts";
import { takeTicket } from "../../../db/queries/tickets.ts";
import { Refusal } from "../../errors.ts";
import { zoneFlaw } from "../../language/check/zones.ts";
import type { Template } from "../../language/definitions.ts";
import { ROOT_FOLDER } from "../../language/folders.ts";
import { saveCatalog } from "../../language/stored.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { componentChanges, recordChanges, sampleChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { derivedAmong } from "../model/dependents.ts";
import { gridOn, samplesInTheWay } from "../model/grids.ts";
import { checkFolder, ID_RULE, isId, shown, templateNamed, zoneOf } from "../model/names.ts";
import type { ComponentUpdate } from "../model/nouns.ts";
import { loadHeads } from "../storage/heads.ts";
import { recordNewZones } from "../storage/zone-records.ts";
import { existingComponents } from "./components.ts";

interface Updated {
  old: ComponentRow;
  row: ComponentRow;
}

function updated(row: ComponentRow, { name = row.name, folder = row.folder, zone = row.zone }: ComponentUpdate) {
  if (name !== null && !isId(name)) throw new Refusal("BAD_VALUE", `${shown(name)} cannot be a name: like ${ID_RULE}`);
  const flaw = zone !== null && zone !== row.zone && zoneFlaw(zone);
  if (flaw) throw new Refusal("BAD_VALUE", flaw);
  return { ...row, name, folder: checkFolder(folder ?? ROOT_FOLDER), zone };
}

async function changeZones(context: Context, template: Template, rezoned: readonly Updated[]): Promise<void> {
  if (rezoned.length === 0) return;
  const { tx } = context;
  for (const column of template.columns.values()) {
    if (!column.cycle) continue;
    const heads = await loadHeads(
      tx,
      rezoned.map(({ row }) => ({ component: row.key, column: column.id })),
    );
    const blocked = rezoned.find(
      ({ old, row }, i) =>
        !column.derivation && heads[i]?.count && gridOn(column, old.zone) !== gridOn(column, row.zone),
    )?.row;
    if (blocked) {
      const change = `take the intervals of ${zoneOf(template, blocked.zone)}`;
      throw samplesInTheWay(`${template.name}/${blocked.id}/${column.name}`, change, "use a new component");
    }
    await recordChanges(
      context,
      heads.flatMap((head) => sampleChanges(head, [ALL_TIME], ALL_TIME)),
    );
  }
  const ticket = await takeTicket(tx);
  for (const { id } of derivedAmong(template.columns)) {
    await insertStale(
      tx,
      rezoned.map(({ row }) => ({ component: row.key, column: id, ...ALL_TIME, ticket })),
    );
  }
}

/** Gives the number of components named. The caller holds the exclusive lock. */
export async function updateComponents(
  context: Context,
  templateName: string,
  updates: readonly ComponentUpdate[],
): Promise<number> {
  const template = templateNamed(context.catalog, templateName);
  const found = await existingComponents(
    context,
    template,
    updates.map(({ id }) => id),
  );
  const byKey = new Map<number, Updated>();
  found.forEach((old, i) => {
    byKey.set(old.key, { old, row: updated(byKey.get(old.key)?.row ?? old, updates[i] as ComponentUpdate) });
  });
  const all = [...byKey.values()];
  await changeZones(
    context,
    template,
    all.filter(({ old, row }) => zoneOf(template, old.zone) !== zoneOf(template, row.zone)),
  );
  await updateComponentRows(
    context.tx,
    all.map(({ row }) => row),
  );
  const zones = all.flatMap(({ row }) => row.zone ?? []);
  if (await recordNewZones(context, zones)) await replaceCatalog(context.tx, saveCatalog(context.catalog));
  const moved = all.filter(({ old, row }) => old.folder !== row.folder);
  await recordChanges(
    context,
    moved.flatMap(({ row }) => componentChanges(row, { isEmpty: false })),
  );
  return all.length;
}
