// What a change of zone rules does to stored streams: written intervals move, and derived rows become stale.
import type { Head } from "../../../db/queries/heads.ts";
import { insertStale } from "../../../db/queries/stale.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import { takeTicket } from "../../../db/queries/tickets.ts";
import { componentsInOwnZone, failedStreams } from "../../../db/queries/zones.ts";
import type { Column, Template } from "../../language/definitions.ts";
import { type Cycle, DEFAULT_ANCHOR } from "../../time/cycles.ts";
import { anchorIn, gridOf } from "../../time/grid.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { rulesOf, zoneKey } from "../../time/zones.ts";
import { recordChanges, sampleChanges } from "../invalidate/changes.ts";
import type { Context } from "../model/context.ts";
import { derivedAmong, isDerived } from "../model/dependents.ts";
import { zoneOf } from "../model/names.ts";
import { loadHeads } from "../storage/heads.ts";
import { gridMayMove, rowsMayChange, type ZoneChanges } from "../write/zone-uses.ts";
import { type Holder, moveOntoGrid } from "./move.ts";

const COMPONENTS_PER_BATCH = 256;

/** The components of a template that have this zone for themselves, or none. */
export interface ZoneGroup {
  template: Template;
  ownZone: string | null;
}

async function makeStale({ tx }: Context, streams: readonly StreamKey[]): Promise<void> {
  const ticket = await takeTicket(tx);
  await insertStale(
    tx,
    streams.map((stream) => ({ ...stream, ...ALL_TIME, ticket })),
  );
}

function moveWritten(context: Context, changes: ZoneChanges, column: Column, holders: Holder[], componentZone: string) {
  const cycle = column.cycle as Cycle;
  const zone = cycle.zone ?? componentZone;
  const [grid, before] = [gridOf(cycle, zone), changes.get(zoneKey(zone))];
  // Intervals of one length are all off the grid or all on it, unless nobody noticed an earlier change of their anchor.
  const firstTells = grid.stepMs > 0 && (before || cycle.anchor === DEFAULT_ANCHOR);
  const suspects = holders.filter(({ head }) => !firstTells || grid.startOf(head.first) !== head.first);
  const tiesGoLater = before ? anchorIn(rulesOf(zone), cycle) > anchorIn(before, cycle) : false;
  return moveOntoGrid(context, column, suspects, { grid, tiesGoLater });
}

/** Gives the number of samples moved. */
export async function repairGroup(context: Context, changes: ZoneChanges, { template, ownZone }: ZoneGroup) {
  const zone = zoneOf(template, ownZone);
  const columns = [...template.columns.values()];
  const regridded = columns.filter(({ cycle }) => gridMayMove(changes, cycle, zone));
  const stale = columns.filter((column) => isDerived(column) && rowsMayChange(changes, column, zone));
  if (regridded.length + stale.length === 0) return 0;
  const components = await componentsInOwnZone(context.tx, template.id, ownZone);
  let moved = 0;
  for (let start = 0; start < components.length; start += COMPONENTS_PER_BATCH) {
    const batch = components.slice(start, start + COMPONENTS_PER_BATCH);
    const streamsOf = ({ id }: Column) => batch.map(({ key }) => ({ component: key, column: id }));
    for (const column of regridded) {
      const heads = await loadHeads(context.tx, streamsOf(column));
      const holders = batch.map(({ id }, i) => ({ id, head: heads[i] as Head })).filter(({ head }) => head.count > 0);
      // An interval that starts where it did may still end at another time.
      await recordChanges(
        context,
        holders.flatMap(({ head }) => sampleChanges(head, [ALL_TIME], ALL_TIME)),
      );
      if (!column.derivation) moved += await moveWritten(context, changes, column, holders, zone);
    }
    await makeStale(context, stale.flatMap(streamsOf));
  }
  return moved;
}

/** For when a zone has rules for the first time: streams may have failed for want of them. */
export async function retryFailed(context: Context): Promise<void> {
  const columns = derivedAmong(context.catalog.columns).map(({ id }) => id);
  await makeStale(context, await failedStreams(context.tx, columns));
}
