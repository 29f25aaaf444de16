// Gives the samples that an earlier release stored the notices that they would have had as they were written.
import { READING, RESTRUCTURING } from "../../../db/connection/openings.ts";
import { listStale, removeStale } from "../../../db/queries/stale.ts";
import { EMPTY_CATALOG } from "../../language/stored.ts";
import { followRoutes } from "../invalidate/left-out/queue.ts";
import type { Context, Transact } from "../model/context.ts";
import { markAllStrays } from "../storage/strays.ts";

/** SQL cannot read definitions or chunks, so a migration asks for a survey with a stale range of this column and component. */
const ASKED = 0;

const isAsked = async ({ tx }: Context) => (await listStale(tx, [ASKED])).length > 0;

export async function surveyIfAsked(transact: Transact): Promise<void> {
  if (!(await transact(READING, isAsked))) return;
  await transact(RESTRUCTURING, async (context) => {
    if (!(await isAsked(context))) return;
    await followRoutes(context, EMPTY_CATALOG, context.catalog);
    await markAllStrays(context);
    await removeStale(context.tx, ASKED, [ASKED]);
  });
}
