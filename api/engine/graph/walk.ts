// Where a path leads, as an object for each component that it reaches.
import type { Transaction } from "../../../db/connection/database.ts";
import { groupBy } from "../../groups.ts";
import type { Hop } from "../../language/definitions.ts";
import { ALL_TIME, type Range } from "../../time/ranges.ts";
import { ownZonesOf } from "./directory.ts";
import { templateAfter } from "./edges.ts";
import { follow, type Stops } from "./stops.ts";

/** A path leads from the component `origin` to `component` during `spans`, which are normalized and never none. */
export interface Reached {
  origin: number;
  component: number;
  zone: string | null;
  spans: Range[];
}

export const atOrigin = (component: number, zone: string | null): Reached => ({
  origin: component,
  component,
  zone,
  spans: [ALL_TIME],
});

function stopsOf(origins: readonly Reached[][]): Stops {
  const entries = origins.flat();
  const offsetsOf = (lists: readonly unknown[][]) => {
    const offsets = new Int32Array(lists.length + 1);
    for (const [i, { length }] of lists.entries()) offsets[i + 1] = (offsets[i] as number) + length;
    return offsets;
  };
  return {
    offsets: offsetsOf(origins),
    components: Float64Array.from(entries, ({ component }) => component),
    spanOffsets: offsetsOf(entries.map(({ spans }) => spans)),
    spans: new Float64Array(entries.flatMap(({ spans }) => spans.flatMap(({ from, to }) => [from, to]))),
  };
}

/** What each origin reaches is in the order of the keys. */
export async function walk(
  tx: Transaction,
  path: readonly Hop[],
  start: readonly Reached[],
): Promise<readonly Reached[]> {
  const last = path.at(-1);
  if (!last || start.length === 0) return start;
  const origins = groupBy(start, ({ origin }) => origin);
  const { offsets, components, spanOffsets, spans } = await follow(tx, path, stopsOf([...origins.values()]));
  const zones = await ownZonesOf(tx, templateAfter(last), components);
  const reached: Reached[] = [];
  for (const [i, origin] of [...origins.keys()].entries()) {
    for (let entry = offsets[i] as number; entry < (offsets[i + 1] as number); entry++) {
      const ranges: Range[] = [];
      for (let at = spanOffsets[entry] as number; at < (spanOffsets[entry + 1] as number); at++) {
        ranges.push({ from: spans[2 * at] as number, to: spans[2 * at + 1] as number });
      }
      reached.push({ origin, component: components[entry] as number, zone: zones?.[entry] ?? null, spans: ranges });
    }
  }
  return reached;
}
