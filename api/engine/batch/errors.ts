// The sentences that say why a stream has failed.
import type { Head } from "../../../db/queries/heads.ts";
import { INSTANTS, stepped } from "../../time/grid.ts";
import { clip, isEmpty, NO_TIME, type Range } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import type { Binding } from "../evaluate/bindings.ts";
import { type Page, windowLag } from "../evaluate/page.ts";
import type { View } from "../evaluate/scripts/views.ts";
import { crowdedTimes } from "../evaluate/variables.ts";
import type { Context } from "../model/context.ts";
import { idsOf } from "./claims.ts";

const NAMES_SHOWN = 10;

export function loopError(page: Page, loop: readonly string[]): string {
  const names = [...loop, loop[0]].join(" -> ");
  return `the links of ${page.column.template.name} form a loop (${names}); remove or end one of them`;
}

/** The first time at which one of these rows asks for the variable's members and finds several. */
function firstCrowdedTime({ grid }: Page, binding: Binding, rows: Range): number | undefined {
  const crowded = crowdedTimes(binding);
  if (crowded.length === 0 || isEmpty(rows)) return undefined;
  const { windows } = binding;
  const lag = windowLag(binding);
  const back = (time: number) => stepped(windows, windows.startOf(time), -lag);
  if (grid === INSTANTS)
    return clip(crowded, lag > 0 ? { from: back(rows.from), to: back(rows.to - 1) + 1 } : rows)[0]?.from;
  const asked = lag > 0 ? { from: back(grid.endOf(rows.from) - 1), to: windows.endOf(back(rows.to - 1)) } : rows;
  const asking = lag > 0 ? windows : grid;
  const first = clip(crowded, asked).find(({ from, to }) => asking.endOf(from) <= to);
  return first && asking.endOf(first.from) - 1;
}

/**
 * Null unless some row has several members and no `FAN`. Which regular rows exist only their evaluation shows, so
 * `crowded` is the head of those; an interval row is crowded whether it was evaluated or skipped as empty.
 */
export async function severalMembersError(context: Context, { page, bounds }: View, crowded: Head | undefined) {
  const { grid } = page;
  const regularRows = crowded?.count ? { from: crowded.first, to: crowded.last + 1 } : NO_TIME;
  const rows = grid === INSTANTS ? regularRows : (bounds.rows ?? NO_TIME);
  for (const binding of page.bindings) {
    const time = firstCrowdedTime(page, binding, rows);
    if (time === undefined) continue;
    const members = binding.targets.filter(({ spans }) => clip(spans, { from: time, to: time + 1 }).length > 0);
    const keys = members.slice(0, NAMES_SHOWN).map(({ reader }) => reader.head.component);
    const names = (await idsOf(context, keys)).join(", ") + (members.length > NAMES_SHOWN ? ", …" : "");
    const found = `\`${binding.variable.name}\` has ${members.length} members at ${writeStamp(grid.startOf(time))}`;
    return `${found} (${names}); give it a FAN, or end all links but one`;
  }
  return null;
}
