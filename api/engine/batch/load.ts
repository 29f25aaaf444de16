// Loads the heads and targets of many stale streams of one column, in a few statements.

import type { TargetColumns } from "../../../core-wasm/batch/variables.ts";
import { gridInCore } from "../../../core-wasm/grid.ts";
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import { inCore, indexesInCore, newIndexes, scratch } from "../../../core-wasm/host.ts";
import { positionsIn } from "../../../core-wasm/samples.ts";
import type { DerivedColumn, Variable } from "../../language/definitions.ts";
import { gridOrInstants } from "../../time/grid.ts";
import type { Range } from "../../time/ranges.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import type { Target } from "../evaluate/bindings.ts";
import type { Components } from "../graph/directory.ts";
import { distinctKeys } from "../graph/key-index.ts";
import { stopsAt } from "../graph/stops.ts";
import { type Targets, targetsAlong } from "../graph/targets.ts";
import type { Context } from "../model/context.ts";
import { zoneOf } from "../model/names.ts";
import { type HeadTable, loadHeadTable } from "../storage/head-table.ts";
import { StreamReader } from "../storage/reader.ts";

/** What one variable reads on all the streams. */
export interface BatchInput {
  variable: Variable;
  columns: TargetColumns;
  /** The same object each time, made when the host first has to read the target. */
  targetAt(target: number): Target;
}

export interface Batch {
  heads: HeadTable;
  inputs: BatchInput[];
}

function gridsOf({ input }: Variable, { zones }: Targets): TargetColumns["grids"] {
  const gridFor = (zone: string | null) => gridOrInstants(input.cycle, zoneOf(input.template, zone));
  if (!zones || !input.cycle) return gridFor(null);
  const known = new Map<string | null, number>();
  const grids = newIndexes(zones.length);
  zones.forEach((zone, i) => {
    if (!known.has(zone)) known.set(zone, gridInCore(gridFor(zone)));
    grids[i] = known.get(zone) as number;
  });
  return grids;
}

/** A stream is set apart for a precedent that has notes. Only a state among them, such as a failure, concerns it. */
function ignoreMereNotices(heads: HeadTable): void {
  const { cells } = heads;
  for (let i = 0, at = HEAD.hasNotes as number; at < cells.length; i++, at += HEAD_CELLS) {
    if (cells[at] && heads.headAt(i).state === null) cells[at] = 0;
  }
}

/** The distinct components among some targets, and each target's position among those. */
interface Distinct {
  keys: Float64Array;
  positions: Int32Array;
}

/** The graph gives the same targets again while no link changes. */
const knownDistinct = new WeakMap<Targets, Distinct>();

function distinctOf(targets: Targets): Distinct {
  const known = knownDistinct.get(targets);
  if (known) return known;
  const keys = distinctKeys(targets.components);
  const distinct = { keys, positions: scratch(() => positionsIn(keys, targets.components).slice()) };
  knownDistinct.set(targets, distinct);
  return distinct;
}

function inputOf(context: Context, variable: Variable, targets: Targets, positions: Int32Array, table: HeadTable) {
  const { input } = variable;
  const { spans, spanOffsets, zones } = targets;
  if (input.derivation) ignoreMereNotices(table);
  const columns = {
    offsets: indexesInCore(targets.offsets),
    heads: table.cells,
    positions: indexesInCore(positions),
    grids: gridsOf(variable, targets),
    spanOffsets: indexesInCore(spanOffsets),
    spans: inCore(spans),
  };
  const [readers, made] = [new Map<number, StreamReader>(), new Map<number, Target>()];
  function make(target: number): Target {
    const position = positions[target] as number;
    const reader = readers.get(position) ?? new StreamReader(context, table.headAt(position));
    readers.set(position, reader);
    const linked: Range[] = [];
    for (let i = spanOffsets[target] as number; i < (spanOffsets[target + 1] as number); i++) {
      linked.push({ from: spans[2 * i] as number, to: spans[2 * i + 1] as number });
    }
    const grid = gridOrInstants(input.cycle, zoneOf(input.template, zones?.[target] ?? null));
    return { variable, reader, grid, spans: linked, batch: -1 };
  }
  function targetAt(target: number): Target {
    if (!made.has(target)) made.set(target, make(target));
    return made.get(target) as Target;
  }
  return { variable, columns, targetAt };
}

/** Gives the function that opens the batch in the caller's `scratch`. */
export async function loadBatch(context: Context, column: DerivedColumn, components: Components): Promise<() => Batch> {
  async function loadInput(variable: Variable) {
    const isOwn = variable.path.length === 0;
    const targets = isOwn
      ? { ...stopsAt(components.keys, ALL_TIME), zones: components.zones }
      : await targetsAlong(context, variable.path, components.keys);
    const { keys, positions } = isOwn
      ? { keys: components.keys, positions: targets.offsets.subarray(0, -1) }
      : distinctOf(targets);
    const open = await loadHeadTable(context, variable.input.id, keys);
    return () => inputOf(context, variable, targets, positions, open());
  }
  const [openHeads, inputs] = await Promise.all([
    loadHeadTable(context, column.id, components.keys),
    Promise.all(column.derivation.variables.map(loadInput)),
  ]);
  return () => ({ heads: openHeads(), inputs: inputs.map((open) => open()) });
}

export function targetsOf({ columns: { offsets }, targetAt }: BatchInput, stream: number): Target[] {
  const targets: Target[] = [];
  for (let at = offsets[stream] as number; at < (offsets[stream + 1] as number); at++) targets.push(targetAt(at));
  return targets;
}
