// What running an operation takes of the heap, beside its JSON and what it reads.

import { type ExecutionArgs, Kind, type TypeNode } from "graphql";
import type { RowsInput } from "../engine/model/nouns.ts";
import { MAX_QUERY_TOKENS } from "../limits.ts";
import { type Hold, SERIES_BYTES } from "../memory.ts";
import { BYTES_PER_COST, costOf } from "./cost.ts";

/** Measured, in bytes. An item's includes what the engine makes of it. */
const BYTES = { operation: 8 * 1024, token: 500, objectItem: SERIES_BYTES, textItem: 1_000, rowId: 200, rowCell: 16 };

/** A shorter query is parsed once, and shared by all who send it. */
const LONG_QUERY_LENGTH = 16 * 1024;

const isList = (type: TypeNode): boolean =>
  (type.kind === Kind.NON_NULL_TYPE ? type.type : type).kind === Kind.LIST_TYPE;

/** Columns of samples are scalars, so they are not among the lists. */
function weighLists({ document, variableValues }: ExecutionArgs): number {
  let bytes = 0;
  for (const definition of document.definitions) {
    if (definition.kind !== Kind.OPERATION_DEFINITION) continue;
    for (const { variable, type } of definition.variableDefinitions ?? []) {
      const items = variableValues?.[variable.name.value];
      if (!isList(type) || !Array.isArray(items)) continue;
      bytes += items.length * (typeof items[0] === "object" ? BYTES.objectItem : BYTES.textItem);
    }
  }
  return bytes;
}

/** Call it before the variables are checked, which copies them. */
export function makeRoomFor(operation: ExecutionArgs, hold: Hold): void {
  const length = operation.document.loc?.end ?? 0;
  const tokens = length > LONG_QUERY_LENGTH ? Math.min(length / 2, MAX_QUERY_TOKENS) : 0;
  hold.grow(
    BYTES.operation + tokens * BYTES.token + costOf(operation.document) * BYTES_PER_COST + weighLists(operation),
  );
  hold.keep();
}

/** Takes room for rows of numbers. Gives the way to take more, for rows that have to become series. */
export function makeRoomForRows({ components, columns }: RowsInput, hold: Hold): (series: number) => void {
  const cells = columns.reduce((sum, { values }) => sum + values.length, 0);
  hold.grow(components.length * BYTES.rowId + cells * BYTES.rowCell);
  let most = 0;
  return (series) => {
    // A write that loses a race asks again.
    if (series > most) hold.grow((series - most) * SERIES_BYTES);
    most = Math.max(most, series);
  };
}
