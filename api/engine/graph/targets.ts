// Where a path leads from many components, as columns.
import type { Hop } from "../../language/definitions.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import { askGraph } from "./cache.ts";
import { type OwnZones, ownZonesOf } from "./directory.ts";
import { nameOfPath, templateAfter } from "./edges.ts";
import { follow, type Stops, stopsAt } from "./stops.ts";

export interface Targets extends Stops {
  /** The targets' own zones. */
  zones: OwnZones;
}

/** An answer is kept whole if it has so many spans for each origin, so that a large fan or a long history is sorted only once. */
const MANY_SPANS = 1024;
const FEW_ORIGINS = 16;

type Kept = { targets: Targets; bytes: number };

/**
 * The origins ascend, and the path has a hop. Spans are cut to the range, which is not empty. Throws `TooWide` if fewer
 * origins must be walked at a time.
 */
export function targetsAlong(
  { tx }: Context,
  path: readonly Hop[],
  origins: Float64Array,
  range = ALL_TIME,
): Promise<Targets> {
  async function find(): Promise<Targets> {
    const stops = await follow(tx, path, stopsAt(origins, range));
    return { ...stops, zones: await ownZonesOf(tx, templateAfter(path.at(-1) as Hop), stops.components) };
  }
  if (origins.length > FEW_ORIGINS || range.from > -Infinity || range.to < Infinity) return find();
  return askGraph(tx, async ({ results }) => {
    const name = `targets ${nameOfPath(path)} ${origins}`;
    const targets = (results.get(name) as Kept | undefined)?.targets ?? (await find());
    return () => {
      // No other column is larger than the spans.
      const kept: Kept = { targets, bytes: 3 * targets.spans.buffer.byteLength };
      if (targets.spans.length > 2 * MANY_SPANS * origins.length) results.set(name, kept);
      return targets;
    };
  });
}
