import { NO_SAMPLES } from "../../../core-wasm/samples.ts";
import type { ComponentRow } from "../../../db/queries/components.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { Refusal } from "../../errors.ts";
import type { Range } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import type { StreamRef } from "../model/nouns.ts";
import { loadHeads } from "../storage/heads.ts";
import { StreamReader } from "../storage/reader.ts";
import { applyEdits } from "./apply.ts";
import { writableColumn } from "./check.ts";
import { existingComponents } from "./components.ts";

/** Removes a step's worth of samples at a time, and gives their count. */
export async function deleteSamples(context: Context, ref: StreamRef, range: Range): Promise<number> {
  const column = writableColumn(context.catalog, ref);
  if (range.from > range.to) throw new Refusal("BAD_VALUE", "`from` is after `to`; swap them");
  const [component] = (await existingComponents(context, column.template, [ref.component])) as [ComponentRow];

  const currentHead = async () =>
    (await loadHeads(context.tx, [{ component: component.key, column: column.id }]))[0] as Head;
  let head = await currentHead();
  const countBefore = head.count;
  for (let { from } = range; from < range.to; head = await currentHead()) {
    const reader = new StreamReader(context, head);
    const { to } = await reader.run({ from, to: range.to });
    const edit = { ...NO_SAMPLES, type: column.type, pool: null, cleared: { from, to }, removes: false };
    await applyEdits(context, [{ column, componentId: component.id, reader, edit }]);
    from = to;
  }
  return countBefore - head.count;
}
