// Written interval samples lie on their grid, so the grid cannot change under them.
import { Refusal } from "../../errors.ts";
import type { Column } from "../../language/definitions.ts";
import { type Grid, gridIfKnown } from "../../time/grid.ts";
import { zoneOf } from "./names.ts";

export const gridOn = (column: Column, ownZone: string | null): Grid =>
  gridIfKnown(column.cycle, zoneOf(column.template, ownZone));

export const samplesInTheWay = (holder: string, change: string, alternative: string): Refusal =>
  new Refusal(
    "IN_USE",
    `\`${holder}\` holds written samples, so it cannot ${change}; ${alternative}, or delete them first`,
  );
