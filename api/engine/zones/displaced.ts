// Samples that a move onto the grid found no room for, because their interval had been written again with another value.
import type { Head } from "../../../db/queries/heads.ts";
import { insertDisplaced, loadDisplaced } from "../../../db/queries/zones.ts";
import type { Column } from "../../language/definitions.ts";
import type { ValueType } from "../../language/value-types.ts";
import type { Context } from "../model/context.ts";
import { keyOf, pathOf } from "../model/names.ts";
import type { Stream } from "../model/nouns.ts";
import type { Cell } from "../storage/typed-chunks.ts";
import { valueOfCell } from "../storage/typed-chunks.ts";

export interface Displaced {
  time: number;
  type: ValueType;
  cell: Cell;
}

export interface DisplacedSamples {
  times: number[];
  values: unknown[];
}

export async function keepDisplaced(
  { tx, log }: Context,
  { template, name }: Column,
  { id, head: { component, column } }: { id: string; head: Head },
  samples: readonly Displaced[],
): Promise<void> {
  if (samples.length === 0) return;
  await insertDisplaced(
    tx,
    samples.map(({ time, type, cell }) => ({
      component,
      column,
      time,
      value: JSON.stringify(valueOfCell(cell, type)),
    })),
  );
  log.warn(
    { stream: pathOf({ template: template.name, component: id, stream: name }), count: samples.length },
    "intervals were stored twice with different values; the one on the grid counts, and the stream's `displaced` has the other",
  );
}

export async function displacedSamples({ tx }: Context, streams: readonly Stream[]): Promise<DisplacedSamples[]> {
  const found = streams.map((): DisplacedSamples => ({ times: [], values: [] }));
  for (const { n, time, value } of await loadDisplaced(tx, streams.map(keyOf))) {
    found[n - 1]?.times.push(time);
    found[n - 1]?.values.push(JSON.parse(value));
  }
  return found;
}
