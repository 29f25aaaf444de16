// Sorts a commit's samples by stream. Most are plain numbers, which stay in columns; the other streams keep their series.
import { lowerBound, type Samples } from "../../../core-wasm/samples.ts";
import { groupBy } from "../../groups.ts";
import type { Column } from "../../language/definitions.ts";
import { NO_TIME } from "../../time/ranges.ts";
import type { Edit } from "../storage/rewrite.ts";
import { inTimeOrder } from "../storage/time-order.ts";
import type { Checked } from "./check.ts";
import type { PlainSamples } from "./rows.ts";
import type { CheckedSeries } from "./series.ts";

/** A longer series seldom fits a tail, and gains nothing from being copied beside others. */
const LONGEST_PLAIN_SERIES = 80;

/** Samples for many streams of one column, in the order of their keys and then of their times. */
export interface PlainStreams extends Samples {
  column: Column;
  components: Float64Array;
  ids: string[];
  /** Where each stream's samples begin, and where the last one's end. */
  offsets: Int32Array;
}

export const plainEdit = ({ type }: Column, { times, values }: Samples): Edit => ({
  times,
  values,
  pool: null,
  removes: false,
  type,
  cleared: NO_TIME,
});

const isPlain = ({ column, edit: { pool, removes, times }, moved, arrivedAt }: CheckedSeries) =>
  !(column.references || pool || removes || moved) &&
  arrivedAt === null &&
  times.length > 0 &&
  times.length <= LONGEST_PLAIN_SERIES;

/** All in one, in order, less the samples of the streams that are set apart. */
function joined(parts: readonly Checked[], apart: ReadonlySet<number>): PlainSamples {
  const [only] = parts;
  if (only && parts.length === 1 && "keys" in only) return only;
  const sizeOf = (part: Checked) =>
    "keys" in part ? part.keys.length : apart.has(part.key) ? 0 : part.edit.times.length;
  const most = parts.reduce((sum, part) => sum + sizeOf(part), 0);
  const [keys, times, values] = [new Float64Array(most), new Float64Array(most), new Float64Array(most)];
  const ids: string[] = [];
  for (const part of parts) {
    const samples = "keys" in part ? part : part.edit;
    for (let i = 0, size = sizeOf(part); i < size; i++) {
      const key = "keys" in part ? (part.keys[i] as number) : part.key;
      if (apart.size > 0 && apart.has(key)) continue;
      keys[ids.length] = key;
      times[ids.length] = samples.times[i] as number;
      values[ids.length] = samples.values[i] as number;
      ids.push("keys" in part ? (part.ids[i] as string) : part.ref.component);
    }
  }
  return { ids, keys: keys.subarray(0, ids.length), times, values };
}

/** Drops in place each number that equals the one before it. */
function withoutRepeats(numbers: Float64Array): Float64Array {
  let count = 0;
  for (let i = 0; i < numbers.length; i++)
    if (numbers[i] !== numbers[count - 1]) numbers[count++] = numbers[i] as number;
  return numbers.subarray(0, count);
}

/** Brings each stream's samples into time order, in place. Of two at one time, the last wins. */
function putInTimeOrder({ offsets, times, values }: PlainStreams): void {
  for (let stream = 1, start = 0; stream < offsets.length; stream++) {
    const [target, end] = [offsets[stream - 1] as number, offsets[stream] as number];
    let ascends = true;
    for (let i = start + 1; i < end && ascends; i++) ascends = (times[i] as number) > (times[i - 1] as number);
    if (!ascends || target !== start) {
      const own = inTimeOrder({ times: times.subarray(start, end), values: values.subarray(start, end) });
      times.set(own.times, target);
      values.set(own.values, target);
      offsets[stream] = target + own.times.length;
    }
    start = end;
  }
}

function byStream(column: Column, given: PlainSamples): PlainStreams {
  const { keys } = given;
  const { length } = keys;
  const components = withoutRepeats(withoutRepeats(keys.slice()).sort());
  const streamOf = new Int32Array(length);
  const offsets = new Int32Array(components.length + 1);
  for (let i = 0, stream = -1; i < length; i++) {
    const key = keys[i] as number;
    stream = components[stream + 1] === key ? stream + 1 : lowerBound(components, key);
    streamOf[i] = stream;
    offsets[stream + 1] = (offsets[stream + 1] as number) + 1;
  }
  for (let i = 1; i < offsets.length; i++) offsets[i] = (offsets[i] as number) + (offsets[i - 1] as number);
  const next = offsets.slice();
  const [times, values, ids] = [
    new Float64Array(length),
    new Float64Array(length),
    new Array<string>(components.length),
  ];
  for (let i = 0; i < length; i++) {
    const stream = streamOf[i] as number;
    const at = (next[stream] as number)++;
    times[at] = given.times[i] as number;
    values[at] = given.values[i] as number;
    ids[stream] = given.ids[i] as string;
  }
  const streams = { column, components, ids, offsets, times, values };
  if (length > components.length) putInTimeOrder(streams);
  return streams;
}

/** What a part has for the streams that are set apart. */
function seriesApart(part: Checked, apart: ReadonlySet<number>): CheckedSeries[] {
  if ("key" in part) return apart.has(part.key) ? [part] : [];
  const { column, write, keys, ids, times, values } = part;
  const positions = [...keys.keys()].filter((i) => apart.has(keys[i] as number));
  return [...groupBy(positions, (i) => keys[i] as number)].map(([key, own]) => {
    const pick = (cells: Float64Array) => Float64Array.from(own, (i) => cells[i] as number);
    const ref = { template: column.template.name, component: ids[own[0]] as string, stream: column.name };
    const edit = plainEdit(column, { times: pick(times), values: pick(values) });
    return { column, key, ref, write, edit, moved: null, arrivedAt: null };
  });
}

/** A stream is in `others`, with all its series in order, if any of them is not plain. */
export function sortByStream(checked: readonly Checked[]) {
  const plain: PlainStreams[] = [];
  const others: [CheckedSeries, ...CheckedSeries[]][] = [];
  for (const [column, parts] of [...groupBy(checked, (part) => part.column)].sort(([a], [b]) => a.id - b.id)) {
    const apart = new Set<number>();
    for (const part of parts) if ("key" in part && !isPlain(part)) apart.add(part.key);
    const samples = joined(parts, apart);
    if (samples.keys.length > 0) plain.push(byStream(column, samples));
    if (apart.size === 0) continue;
    const series = parts.flatMap((part) => seriesApart(part, apart));
    for (const ofStream of groupBy(series, ({ key }) => key).values()) others.push(ofStream);
  }
  return { plain, others };
}
