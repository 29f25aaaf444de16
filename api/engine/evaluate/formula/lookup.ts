import assert from "node:assert";
import { newColumn } from "../../../../core-wasm/host.ts";
import type { JsonValue } from "../../storage/reference-buckets.ts";
import { cellAt, cellOf, converted, spread } from "./cells.ts";
import type { HostStep } from "./host-step.ts";
import { takeRoom } from "./page-text.ts";

/** Asks for all the rows' keys at once. */
export const lookup: HostStep = async ([key = Number.NaN, given], rows, call) => {
  const { pool, references } = rows;
  const { map = assert.fail("a lookup names its map"), type, operandTypes, beforeFirstLoad } = call;
  const time = given ?? rows.lasts();
  const { length } = rows.times;
  const output = newColumn(length);
  const askedRows = newColumn(length);
  const times = newColumn(length);
  const keys = new Array<string>(length);
  const keysAreText = operandTypes[0] === "text";
  let asked = 0;
  for (let row = 0; row < length; row++) {
    const keyCell = cellAt(key, row);
    const timeCell = cellAt(time, row);
    if (Number.isFinite(keyCell) && Number.isFinite(timeCell)) {
      askedRows[asked] = row;
      times[asked] = timeCell;
      keys[asked++] = keysAreText ? pool.textOf(keyCell) : String(keyCell);
    } else output[row] = spread([keyCell, timeCell]);
  }
  if (asked === 0) return output;

  keys.length = asked;
  const { heapBytes } = pool;
  const found = await references.lookUp(
    map,
    times.subarray(0, asked),
    keys,
    (bytes) => takeRoom(pool, bytes),
    (at) => rows.missingKeys?.push(rows.times[askedRows[at] as number] as number),
  );
  // Of what was found, only the texts that join the pool outlast this step.
  pool.heapBytes = heapBytes;
  const cells = new Map<JsonValue, number>();
  for (let at = 0; at < asked; at++) {
    const row = askedRows[at] as number;
    const value = found[at] ?? null;
    if (found[at] === undefined) beforeFirstLoad.push(rows.times[row] as number);
    let cell = typeof value === "number" && type === "number" ? value : cells.get(value);
    if (cell === undefined) {
      cell = cellOf(converted(value, type), pool);
      cells.set(value, cell);
    }
    output[row] = cell;
  }
  return output;
};
