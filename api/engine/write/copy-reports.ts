import type { ComponentRow } from "../../../db/queries/components.ts";
import type { Head } from "../../../db/queries/heads.ts";
import type { Column } from "../../language/definitions.ts";
import type { Context } from "../model/context.ts";
import { updateOf } from "../model/update.ts";
import { loadHeads } from "../storage/heads.ts";

/** The database copies streams by itself, so only their heads say what they now hold. */
export async function reportCopiedStreams(
  context: Context,
  columns: readonly Column[],
  copies: readonly ComponentRow[],
) {
  for (const column of columns) {
    const heads = await loadHeads(
      context.tx,
      copies.map(({ key }) => ({ component: key, column: column.id })),
    );
    for (const [i, { id }] of copies.entries()) {
      const { count, first, last } = heads[i] as Head;
      if (count > 0) context.updates.push(updateOf(column, id, [{ from: first, to: last + 1 }]));
    }
  }
}
