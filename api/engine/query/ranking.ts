// Orders components by a stream's latest value.

import { componentsByKey, streamsOfComponents } from "../../../db/queries/components.ts";
import { Refusal } from "../../errors.ts";
import { isJsonText } from "../../language/value-types.ts";
import type { Context } from "../model/context.ts";
import { columnNamed, toComponent } from "../model/names.ts";
import type { Component, ComponentSearch } from "../model/nouns.ts";
import { breathe } from "../model/pacing.ts";
import { loadHeads } from "../storage/heads.ts";
import { visitLastCells } from "./latest.ts";
import { filterOf } from "./listing.ts";

/** A place in an ordered list. Ties go to the older component. */
export interface Rank {
  value: number | string | null;
  key: number;
}

export interface RankingRequest extends ComponentSearch {
  stream: string;
  descending: boolean;
  after: Rank | null;
  first: number;
}

const HEADS_AT_ONCE = 20_000;

/** Texts are ordered by so many of their first characters, which are all that is held and put into a cursor. */
const RANKED_LENGTH = 500;

/** A copy, since a slice would keep the whole text in memory. */
const startOf = (text: string) => (text.length > RANKED_LENGTH ? structuredClone(text.slice(0, RANKED_LENGTH)) : text);

/** After an `ALTER COLUMN`, numbers and text can meet. Those with no value come last in both directions. */
const classOf = ({ value }: Rank) => (value === null ? 2 : Number(typeof value === "string"));

function compare(a: Rank, b: Rank, sign: number): number {
  if (a.value === b.value) return a.key - b.key;
  return classOf(a) - classOf(b) || ((a.value as number) < (b.value as number) ? -sign : sign);
}

/** Looks at every match, holding only a batch of heads and the best so far. */
export async function rankComponents(context: Context, request: RankingRequest) {
  const { template, stream, after, first } = request;
  if (template === null) throw new Refusal("BAD_VALUE", "`orderBy` names a stream, so it needs a `template`");
  const column = columnNamed(context.catalog, { template, stream });
  if (isJsonText(column.type)) {
    throw new Refusal("BAD_VALUE", `\`${stream}\` is ${column.type}, which has no order; derive a number from it`);
  }
  const filter = await filterOf(context, request);
  const sign = request.descending ? -1 : 1;
  let best: Rank[] = [];
  for (let from: number | undefined = 0; from !== undefined; await breathe()) {
    const heads = await loadHeads(
      context.tx,
      await streamsOfComponents(context.tx, filter, column.id, from, HEADS_AT_ONCE),
    );
    const worst = best[first - 1];
    const values = heads.map((): Rank["value"] => null);
    await visitLastCells(context, heads, (i, cell, type) => {
      values[i] = typeof cell === "number" || type === "LONG" ? Number(cell) : startOf(cell);
    });
    for (const [i, value] of values.entries()) {
      const rank = { value, key: heads[i]?.component as number };
      if ((!after || compare(rank, after, sign) > 0) && (!worst || compare(rank, worst, sign) < 0)) best.push(rank);
    }
    best = best.sort((a, b) => compare(a, b, sign)).slice(0, first);
    from = heads[HEADS_AT_ONCE - 1]?.component;
  }
  const rows = await componentsByKey(
    context.tx,
    best.map(({ key }) => key),
  );
  const found = new Map(rows.map((row) => [row.key, toComponent(column.template, row)]));
  return best.map((rank) => ({ rank, component: found.get(rank.key) as Component }));
}
