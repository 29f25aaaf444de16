// Asking for work from the deriver, and seeing how far it has come.

import { componentsUnder, findComponents } from "../../../db/queries/components.ts";
import { columnBacklog, insertStale } from "../../../db/queries/stale.ts";
import { takeTicket } from "../../../db/queries/tickets.ts";
import { Refusal } from "../../errors.ts";
import type { Column } from "../../language/definitions.ts";
import { gridIfKnown, widen } from "../../time/grid.ts";
import type { Context } from "../model/context.ts";
import { checkId, columnNamed, zoneOf } from "../model/names.ts";
import type { ColumnBacklog, RederiveRequest } from "../model/nouns.ts";

async function componentsNamed({ tx }: Context, { template }: Column, ids: readonly string[]) {
  ids.forEach(checkId);
  const distinct = [...new Set(ids)];
  const rows = await findComponents(
    tx,
    distinct.map((id) => ({ template: template.id, id })),
  );
  return rows.map((row, i) => {
    if (!row) throw new Refusal("NOT_FOUND", `no component \`${distinct[i]}\` of ${template.name}`);
    return row;
  });
}

export async function rederive(context: Context, request: RederiveRequest): Promise<number> {
  const { tx, catalog } = context;
  const column = columnNamed(catalog, request);
  const { template } = column;
  if (!column.derivation) {
    throw new Refusal("BAD_VALUE", `${template.name}.${column.name} is written, not derived; name a derived stream`);
  }
  const components = await (request.components
    ? componentsNamed(context, column, request.components)
    : componentsUnder(tx, template.id, null));
  const ticket = await takeTicket(tx);
  const ranges = components.map(({ key, zone }) => {
    const { from, to } = widen(gridIfKnown(column.cycle, zoneOf(template, zone)), request.range);
    return { component: key, column: column.id, from, to, ticket };
  });
  await insertStale(tx, ranges);
  return ranges.length;
}

export function columnBacklogs({ tx }: Context, columns: readonly Column[]): Promise<ColumnBacklog[]> {
  return Promise.all(
    columns.map(async ({ template, id }) => {
      const [{ streams = 0, queued = 0, from = null } = {}] = await columnBacklog(tx, template.id, id);
      return { streams, queued, from: Number.isFinite(from) ? from : null };
    }),
  );
}
