import type { Head } from "../../../db/queries/heads.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import type { Stream, TypeWindow } from "../model/nouns.ts";
import { loadHeads } from "../storage/heads.ts";
import { StreamReader } from "../storage/reader.ts";
import { typeOf } from "../storage/typed-chunks.ts";

/** The runs of samples that were stored in one type, oldest first. No chunk is decoded. */
export async function typesOverTime(context: Context, { component, column }: Stream): Promise<TypeWindow[]> {
  const [head] = await loadHeads(context.tx, [{ component: component.key, column: column.id }]);
  const windows: TypeWindow[] = [];
  for await (const chunk of new StreamReader(context, head as Head).chunksIn(ALL_TIME)) {
    const [last, type] = [windows.at(-1), typeOf(chunk)];
    if (last?.type === type) last.to = chunk.last + 1;
    else windows.push({ from: chunk.first, to: chunk.last + 1, type });
  }
  return windows;
}
