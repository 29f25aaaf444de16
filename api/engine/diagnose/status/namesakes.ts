// Suggests the component that a link which names nobody was meant to name.
import { idsWithDigits } from "../../../../db/queries/status.ts";
import { groupBy } from "../../../groups.ts";
import type { Hop, Template } from "../../../language/definitions.ts";
import { didYouMean } from "../../../language/mistakes.ts";
import type { Context } from "../../model/context.ts";

const MAX_CANDIDATES = 5000;

/** `c2` is another customer than `c1`, not a slip for it, so only ids with the same number are suggested. */
const digitsOf = (id: string) => id.replace(/\D+/g, "").replace(/^0+/, "");

export const templateAfter = (hop: Hop): Template => ("link" in hop ? (hop.link.references as Template) : hop.template);

/** Gives the way to the end of a message about each of the ids: "; did you mean `c1`?", or "". */
export async function namesakesOf({ tx }: Context, links: readonly { hop: Hop; target: string | null }[]) {
  const candidates = new Map<Template, Map<string, string[]>>();
  const unknown = links.flatMap(({ hop, target }) => (target === null ? [] : [{ hop, name: target.trim() }]));
  for (const [template, group] of groupBy(unknown, ({ hop }) => templateAfter(hop))) {
    const names = [...new Set(group.map(({ name }) => name))];
    const ids = await idsWithDigits(tx, template.id, names.map(digitsOf), names, MAX_CANDIDATES);
    candidates.set(template, groupBy(ids, digitsOf));
  }
  return (hop: Hop, target: string | null): string =>
    target === null ? "" : didYouMean(target.trim(), candidates.get(templateAfter(hop))?.get(digitsOf(target)) ?? []);
}
