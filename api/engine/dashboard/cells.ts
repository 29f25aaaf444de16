// From what is stored or computed to what a client is given.
import { type Head, loadHeads } from "../../../db/heads.ts";
import type { ValueType } from "../../language/definitions.ts";
import { writeStamp } from "../../time/stamps.ts";
import type { Stream } from "../api.ts";
import type { Context } from "../context.ts";
import { type Cell, isJsonText } from "../storage/typed-chunks.ts";

export function valueOfCell(cell: Cell, type: ValueType): unknown {
  if (cell === null) return null;
  if (typeof cell === "string") return isJsonText(type) ? JSON.parse(cell) : cell;
  if (type === "BOOLEAN") return cell === 1;
  return type === "DATETIME" ? writeStamp(cell) : cell;
}

export const headsOf = ({ tx }: Context, streams: readonly Stream[]): Promise<Head[]> =>
  loadHeads(
    tx,
    streams.map(({ component, column }) => ({ component: component.key, column: column.id })),
  );
