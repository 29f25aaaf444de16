// A variable of one component, with its targets and their samples.
import { type Grid, gridOf, intervalAt } from "./cycles.ts";
import type { Reading } from "./defaults.ts";
import { holdsExactly, isDerived, type Type, type Value } from "./definitions.ts";
import { type LocalFilter, localFilter } from "./filters.ts";
import { follow, type Linked } from "./links.ts";
import { type Component, namedZone, type Store, streamGrid, writtenSamples } from "./store.ts";

export interface Sample {
  time: number;
  /** Its last millisecond, which places it in a window and under a link. */
  last: number;
  /** Null only on a link to nothing, and in a derived point's gap. */
  value: Value;
}

export interface Reach {
  last: number;
  /** Whether it is reported as the end of an interval or a link, a millisecond after `last`. */
  isEnd: boolean;
}

/** A stream as those that read it see it. */
export interface Readable {
  samples: [time: number, value: Value][];
  reach: Reach | undefined;
}

export interface Target extends Linked {
  grid: Grid | undefined;
  /** Without those whose type does not promote, which still count for `first` and `reach`. */
  samples: Sample[];
  /** The time of its first sample, if it has any. */
  first: number | undefined;
  /** Before its links are considered. */
  reach: Reach | undefined;
}

export interface Input extends Reading {
  windows: Grid | undefined;
  filter: LocalFilter | undefined;
  targets: Target[];
}

const promotes = ({ type, value }: { type: Type; value: Value }, to: Type) =>
  type === to || (type !== "STRING" && to !== "STRING" && holdsExactly(to, value));

export const sampleOf = (grid: Grid | undefined, time: number, value: Value): Sample => ({
  time,
  last: grid ? intervalAt(grid, time).to - 1 : time,
  value,
});

function targetOf(store: Store, { input }: Reading, linked: Linked, derived: Readable | undefined): Target {
  const grid = streamGrid(store, input, linked.component.id);
  if (isDerived(input)) {
    const samples = (derived?.samples ?? []).map(([time, value]) => sampleOf(grid, time, value));
    return { ...linked, grid, samples, first: samples[0]?.time, reach: derived?.reach };
  }
  const written = writtenSamples(linked.component, input.name);
  const all = written.map(({ time, value }) => sampleOf(grid, time, value));
  const newest = all.at(-1);
  return {
    ...linked,
    grid,
    samples: all.filter((_, i) => promotes(written[i], input.type)),
    first: all[0]?.time,
    reach: newest && { last: newest.last, isEnd: grid !== undefined },
  };
}

/** `derived` has the input's streams, if it is a derived column. */
export function inputFor(store: Store, origin: Component, reading: Reading, derived?: Map<Component, Readable>): Input {
  const zone = namedZone(store, origin.template, origin.id);
  return {
    ...reading,
    windows: reading.cycle && gridOf(reading.cycle, zone ?? "UTC"),
    filter: reading.filter && localFilter(reading.filter, zone ?? store.zones[reading.input.template] ?? "UTC"),
    targets: follow(store, origin, reading.path).map((linked) =>
      targetOf(store, reading, linked, derived?.get(linked.component)),
    ),
  };
}
