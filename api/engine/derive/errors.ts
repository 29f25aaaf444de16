// The sentences that say why a stream has failed.
import type { Head } from "../../../db/heads.ts";
import { INSTANTS } from "../../time/grid.ts";
import { clip, NO_TIME } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import type { Context } from "../context.ts";
import { idsOf } from "./claims.ts";
import { crowdedTimes } from "./evaluate.ts";
import type { Job } from "./jobs.ts";
import type { Page } from "./page.ts";

const NAMES_SHOWN = 10;

export function loopError(page: Page, loop: readonly string[]): string {
  const names = [...loop, loop[0]].join(" -> ");
  return `the links of ${page.column.template.name} form a loop (${names}); remove or end one of them`;
}

/**
 * Null unless some row has several members and no `FAN`. Which regular rows exist only their evaluation shows, so
 * `crowded` is the head of those; an interval row is crowded whether it was evaluated or skipped as empty.
 */
export async function severalMembersError(context: Context, { page, bounds }: Job, crowded: Head | undefined) {
  const { grid } = page;
  const regularRows = crowded ? { from: crowded.first, to: crowded.first + 1 } : NO_TIME;
  const rows = grid === INSTANTS ? regularRows : (bounds.rows ?? NO_TIME);
  for (const binding of page.bindings) {
    const first = clip(crowdedTimes(binding), rows).find(({ from, to }) => grid.endOf(from) <= to);
    if (!first) continue;
    const to = grid.endOf(first.from);
    const members = binding.targets.filter(({ spans }) => clip(spans, { from: to - 1, to }).length > 0);
    const keys = members.slice(0, NAMES_SHOWN).map(({ reader }) => reader.head.component);
    const names = (await idsOf(context, keys)).join(", ") + (members.length > NAMES_SHOWN ? ", …" : "");
    const found = `\`${binding.variable.name}\` has ${members.length} members at ${writeStamp(grid.startOf(first.from))}`;
    return `${found} (${names}); give it a FAN, or end all links but one`;
  }
  return null;
}
