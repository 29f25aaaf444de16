// Checks a table of rows. A column of plain numbers stays columnar. Any other becomes a series for each component, so
// that it meets the same checks and messages as `samplesWrite`.
import { Refusal } from "../../errors.ts";
import type { Column } from "../../language/definitions.ts";
import { isText } from "../../language/value-types.ts";
import { isSafe, type TimeBounds } from "../../time/bounds.ts";
import { gridOf } from "../../time/grid.ts";
import { isTime } from "../../time/instants.ts";
import type { Components } from "../graph/directory.ts";
import { inheritRounding } from "../model/json.ts";
import { zoneOf } from "../model/names.ts";
import type { RowsInput, SeriesInput } from "../model/nouns.ts";
import { ruleOf } from "../model/value-rules.ts";

/** Samples of one column that need no more care than being stored, with an entry for each in the caller's order. */
export interface PlainSamples {
  ids: string[];
  /** 0 until a new component has been created. */
  keys: Float64Array;
  times: Float64Array;
  values: Float64Array;
}

/** Refuses lists of different lengths, and gives the count of values that are not null. */
export function countOfRows({ components, times, columns }: RowsInput): number {
  const rows = columns[0]?.values.length ?? Math.max(components.length, times.length);
  for (const [name, { length }] of Object.entries({ components, times })) {
    if (length === rows || length === 1) continue;
    throw new Refusal("BAD_VALUE", `${rows} rows but ${length} \`${name}\`; give one for each row, or one for all`);
  }
  let count = 0;
  for (const { stream, values } of columns) {
    if (values.length !== rows) {
      const problem = `${rows} rows but ${values.length} values of \`${stream}\``;
      throw new Refusal("BAD_VALUE", `${problem}; give a value or a null for each row`);
    }
    for (let row = 0; row < rows; row++) if (values.at(row) !== null) count++;
  }
  return count;
}

/** A list has an entry for each row, or one for all. */
export const entryOf = (list: ArrayLike<unknown>, row: number): number => (list.length === 1 ? 0 : row);

/** Null unless every sample is a number that fits, at a time that is surely right, for a component that can be had. */
export function plainSamplesOf(
  column: Column,
  given: { times: readonly number[]; values: readonly unknown[] },
  { ids, keys, zones }: Components,
  bounds: TimeBounds,
): PlainSamples | null {
  const { type, references, cycle, template } = column;
  if (isText(type) || references) return null;
  const { read } = ruleOf(column);
  const { length } = given.values;
  const plain = { keys: new Float64Array(length), times: new Float64Array(length), values: new Float64Array(length) };
  const plainIds = new Array<string>(length);
  let count = 0;
  let checkedTime = NaN;
  let checkedZone: string | null = null;
  for (let row = 0; row < length; row++) {
    const value = given.values.at(row);
    if (value === null) continue;
    const cell = read(value);
    const component = entryOf(ids, row);
    if (typeof cell !== "number" || (keys[component] === 0 && !template.autoCreate)) return null;
    const time = given.times[entryOf(given.times, row)] as number;
    const zone = zones?.[component] ?? null;
    if (time !== checkedTime || zone !== checkedZone) {
      if (!isTime(time) || !isSafe(time, bounds)) return null;
      if (cycle && gridOf(cycle, zoneOf(template, zone)).startOf(time) !== time) return null;
      checkedTime = time;
      checkedZone = zone;
    }
    plainIds[count] = ids[component] as string;
    plain.keys[count] = keys[component] as number;
    plain.times[count] = time;
    plain.values[count++] = cell;
  }
  plainIds.length = count;
  const used = (cells: Float64Array) => cells.subarray(0, count);
  return { ids: plainIds, keys: used(plain.keys), times: used(plain.times), values: used(plain.values) };
}

/** For each component that has a value, the rows that hold them. */
export function rowsByComponent({ components }: RowsInput, values: readonly unknown[]): number[][] {
  const byId = new Map<string | undefined, number[]>();
  for (let row = 0; row < values.length; row++) {
    if (values.at(row) === null) continue;
    const id = components[entryOf(components, row)];
    if (!byId.get(id)?.push(row)) byId.set(id, [row]);
  }
  return [...byId.values()];
}

/** Takes the rows of one component. */
export function seriesOfRows(input: RowsInput, column: RowsInput["columns"][number], rows: number[]): SeriesInput {
  const { template, components, times } = input;
  return {
    ref: { template, component: components[entryOf(components, rows[0] as number)] as string, stream: column.stream },
    times: rows.map((row) => times[entryOf(times, row)] as number),
    values: inheritRounding(
      rows.map((row) => column.values[row]),
      column.values,
    ),
  };
}
