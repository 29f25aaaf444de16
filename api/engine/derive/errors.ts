// The sentences that say why a stream has failed.
import type { Head } from "../../../db/heads.ts";
import { clip, isEmpty, type Range } from "../../time/ranges.ts";
import { timeText } from "../../time/text.ts";
import type { Context } from "../context.ts";
import { idsOf } from "./claims.ts";
import { crowdedTimes } from "./evaluate.ts";
import type { Page } from "./page.ts";

const NAMES_SHOWN = 10;

export function loopError(page: Page, loop: readonly string[]): string {
  const names = [...loop, loop[0]].join(" -> ");
  return `the links of ${page.column.template.name} form a loop (${names}); remove or end one of them`;
}

/** `crowded` is the head of the rows that have several members. */
export async function severalMembersError(context: Context, page: Page, crowded: Head): Promise<string> {
  const rows: Range = { from: page.grid.endOf(crowded.first) - 1, to: page.grid.endOf(crowded.last) };
  for (const binding of isEmpty(rows) ? [] : page.bindings) {
    const time = clip(crowdedTimes(binding), rows)[0]?.from;
    if (time === undefined) continue;
    const members = binding.targets.filter(({ spans }) => clip(spans, { from: time, to: time + 1 }).length > 0);
    const keys = members.slice(0, NAMES_SHOWN).map(({ reader }) => reader.head.component);
    const names = (await idsOf(context, keys)).join(", ") + (members.length > NAMES_SHOWN ? ", …" : "");
    const found = `\`${binding.variable.name}\` has ${members.length} members at ${timeText(page.grid.startOf(time))} (${names})`;
    return `${found}; give it a FAN, or end all links but one`;
  }
  return "some rows had several members and no FAN, and are being repaired";
}
