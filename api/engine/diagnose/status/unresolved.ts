// Why a variable's path leads nowhere.
import { componentsByKey } from "../../../../db/queries/components.ts";
import type { LinkRow } from "../../../../db/queries/links.ts";
import { danglingLinks } from "../../../../db/queries/status.ts";
import { groupBy } from "../../../groups.ts";
import type { Hop, Template, Variable } from "../../../language/definitions.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { atOrigin, type Reached, walk } from "../../graph/walk.ts";
import type { Context } from "../../model/context.ts";
import type { Stream } from "../../model/nouns.ts";
import { inGroups } from "./batches.ts";
import { namesakesOf } from "./namesakes.ts";

/** The hop cannot be made from the component `at`. */
interface DeadEnd {
  hop: Hop;
  at: number;
  dangling: LinkRow | undefined;
}

function reasonOf({ hop, dangling }: DeadEnd, id: string, isFirstHop: boolean): string {
  if (hop.kind === "fixed")
    return `${hop.template.name} \`${hop.component}\` does not exist; create it, or name another`;
  if (hop.kind === "all") {
    return `there is no ${hop.template.name}${hop.folder === null ? "" : ` under ${hop.folder}`} yet; create one`;
  }
  const { name, template } = hop.link;
  const target = (hop.link.references as Template).name;
  const when = isFirstHop ? "yet" : "while the path leads there";
  if (hop.kind === "reverse")
    return `no ${template.name} links to ${target} \`${id}\` ${when}; write that id to a ${template.name}'s ${name}`;
  const link = `${template.name}/${id}/${name}`;
  if (!dangling) return `${link} has no link ${when}; write the id of a ${target} to it`;
  const since = Number.isFinite(dangling.from) ? ` from ${writeStamp(dangling.from)}` : "";
  return `${link} names ${target} \`${dangling.target}\`${since}, which does not exist; create it, or correct the link`;
}

async function danglingAt({ tx }: Context, hop: Hop, here: readonly Reached[]): Promise<Map<number, LinkRow>> {
  if (hop.kind !== "forward" || here.length === 0) return new Map();
  const holders = [...new Set(here.map(({ component }) => component))];
  const rows = await danglingLinks(tx, hop.link.id, (hop.link.references as Template).id, holders);
  return new Map(rows.map((row) => [row.component, row]));
}

const unknownIdOf = ({ hop, dangling }: DeadEnd) => (hop.kind === "fixed" ? hop.component : (dangling?.target ?? null));

const lasts = ({ spans }: Reached) => spans.at(-1)?.to === Infinity;

/** For each component: null if the path has a target, unless it has lost them all to a link that names no component. */
export async function whyUnresolved(context: Context, { path }: Variable, components: readonly number[]) {
  const ends = new Map<number, DeadEnd>();
  let here: readonly Reached[] = [...new Set(components)].map((key) => atOrigin(key, null));
  for (const hop of path) {
    const dangling = await danglingAt(context, hop, here);
    const next = await walk(context.tx, [hop], here);
    const onward = groupBy(next, ({ origin }) => origin);
    for (const [origin, stops] of groupBy(here, ({ origin }) => origin)) {
      const reached = onward.get(origin);
      if (reached?.some(lasts)) continue;
      const lost = stops.find((stop) => lasts(stop) && dangling.get(stop.component)?.to === Infinity);
      const { component } = lost ?? stops[0];
      if (lost || !reached) ends.set(origin, { hop, at: component, dangling: dangling.get(component) });
    }
    here = next;
  }
  const rows =
    ends.size > 0
      ? await componentsByKey(
          context.tx,
          [...ends.values()].map(({ at }) => at),
        )
      : [];
  const ids = new Map(rows.map(({ key, id }) => [key, id]));
  const hintFor = await namesakesOf(
    context,
    [...ends.values()].map((end) => ({ hop: end.hop, target: unknownIdOf(end) })),
  );
  return components.map((key) => {
    const end = ends.get(key);
    return end ? reasonOf(end, ids.get(end.at) ?? "", end.hop === path[0]) + hintFor(end.hop, unknownIdOf(end)) : null;
  });
}

export function unresolved(context: Context, requests: readonly { stream: Stream; variable: Variable }[]) {
  return inGroups(
    requests,
    ({ variable }) => variable,
    (variable, group) =>
      whyUnresolved(
        context,
        variable,
        group.map(({ stream }) => stream.component.key),
      ),
  );
}
