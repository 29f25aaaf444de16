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

/** An answer with so many spans is kept whole, so that a fleet, a large fan or a long history is sorted only once. */
const MANY_SPANS = 256;

type Kept = { origins: Float64Array; targets: Targets; bytes: number };

const bytesOf = ({ buffer, byteOffset, byteLength }: Float64Array) => Buffer.from(buffer, byteOffset, byteLength);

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
  if (range.from > -Infinity || range.to < Infinity) return find();
  return askGraph(tx, async ({ results }) => {
    const name = `targets ${nameOfPath(path)} ${origins[0]} ${origins.length}`;
    const known = results.get(name) as Kept | undefined;
    if (known && bytesOf(known.origins).equals(bytesOf(origins))) return () => known.targets;
    const targets = await find();
    return () => {
      // No other column is larger than the spans.
      const kept: Kept = { origins: origins.slice(), targets, bytes: 4 * targets.spans.buffer.byteLength };
      if (targets.spans.length > 2 * MANY_SPANS) results.set(name, kept);
      return targets;
    };
  });
}
