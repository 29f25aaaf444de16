import { componentsByKey } from "../../../../db/queries/components.ts";
import type { StreamKey } from "../../../../db/queries/statements.ts";
import { groupBy } from "../../../groups.ts";
import { TooWide } from "../../graph/edges.ts";
import type { Context } from "../../model/context.ts";
import { toComponent } from "../../model/names.ts";
import type { Stream } from "../../model/nouns.ts";

/** For maps and sets. */
export const tagOf = ({ component, column }: StreamKey): string => `${column} ${component}`;

export const distinct = (keys: readonly StreamKey[]): StreamKey[] => [
  ...new Map(keys.map((key) => [tagOf(key), key])).values(),
];

/** Gives the way to the stream of each of the keys. One that has been deleted since it was named gives none. */
export async function streamsAt({ tx, catalog }: Context, keys: readonly StreamKey[]) {
  const wanted = [...new Set(keys.map(({ component }) => component))];
  const rows = new Map((wanted.length > 0 ? await componentsByKey(tx, wanted) : []).map((row) => [row.key, row]));
  return (key: StreamKey): Stream[] => {
    const [row, column] = [rows.get(key.component), catalog.columns.get(key.column)];
    return row && column ? [{ column, component: toComponent(column.template, row) }] : [];
  };
}

/** Answers items in groups, which are halved while their paths reach too much. Answers are in the order of the items. */
export async function inGroups<Item, Group, Answer>(
  items: readonly Item[],
  groupOf: (item: Item) => Group,
  answer: (group: Group, items: Item[]) => Promise<Answer[]>,
): Promise<Answer[]> {
  async function inParts(group: Group, part: Item[]): Promise<Answer[]> {
    try {
      return await answer(group, part);
    } catch (error) {
      if (!(error instanceof TooWide) || part.length === 1) throw error;
      const half = part.length >> 1;
      return [...(await inParts(group, part.slice(0, half))), ...(await inParts(group, part.slice(half)))];
    }
  }
  const answers = new Map<Item, Answer>();
  for (const [group, members] of groupBy(items, groupOf)) {
    for (const [i, found] of (await inParts(group, members)).entries()) answers.set(members[i] as Item, found);
  }
  return items.map((item) => answers.get(item) as Answer);
}
