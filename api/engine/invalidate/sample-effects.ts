// The times of a variable that changes to its input's samples have a say in.
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import { scratch } from "../../../core-wasm/host.ts";
import type { Variable } from "../../language/definitions.ts";
import { type Grid, gridIfKnown } from "../../time/grid.ts";
import { ALL_TIME, firstWhere } from "../../time/ranges.ts";
import { influenceOf, looksBack, needsNeighbours, ownStartOf } from "../evaluate/influence.ts";
import { isMissedUntilFirst, isMissedWhileUnwritten } from "../evaluate/notices/suspects.ts";
import { type OwnZones, ownZonesOf } from "../graph/directory.ts";
import { distinctKeys } from "../graph/key-index.ts";
import type { Context } from "../model/context.ts";
import type { Dependent } from "../model/dependents.ts";
import { zoneOf } from "../model/names.ts";
import { readsPoint } from "../model/traits.ts";
import { loadHeadTable } from "../storage/head-table.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader, tailCount } from "../storage/reader.ts";
import type { ChangeColumns } from "./change-sets.ts";
import type { Effects } from "./effects.ts";

/** A counter is seldom read further back than this. */
const FEW_SAMPLES = 12;

interface Spreading {
  variable: Variable;
  changes: ChangeColumns;
  zones: OwnZones;
  gridAt(entry: number): Grid;
  /** Its ranges are being filled in. */
  effects: Effects;
}

/** Gives the entries that it cannot spread without their stream's head. */
function spreadByThemselves({ variable, changes, gridAt, effects }: Spreading): number[] {
  const { froms, tos, movedFroms, movedTos } = changes;
  const needsOthers = needsNeighbours(variable);
  const needsEarlier = looksBack(variable) || readsPoint(variable);
  const startOf = ownStartOf(variable);
  const rest: number[] = [];
  for (let i = 0; i < froms.length; i++) {
    const from = froms[i] as number;
    const to = tos[i] as number;
    const movedFrom = movedFroms[i] as number;
    // What goes beyond the stream's old end has no later neighbour, apart from those that have changes of their own.
    const isAppend = movedTos[i] === Infinity && movedFrom > -Infinity && movedFrom < to;
    if (!(from < to)) {
      effects.froms[i] = Infinity;
      effects.tos[i] = -Infinity;
    } else if (!needsOthers || (isAppend && !needsEarlier)) {
      effects.froms[i] = startOf(gridAt(i), from, Infinity);
      effects.tos[i] = needsOthers ? Infinity : gridAt(i).endOf(to - 1);
    } else rest.push(i);
  }
  return rest;
}

/** Gives the entries whose neighbours must be read, with their readers. */
async function spreadByHeads(context: Context, { variable, changes, gridAt, effects }: Spreading, entries: number[]) {
  const keys = distinctKeys(Float64Array.from(entries, (i) => changes.components[i] as number));
  const open = await loadHeadTable(context, variable.input.id, keys);
  const [startOf, needsEarlier] = [ownStartOf(variable), looksBack(variable)];
  return scratch(() => {
    const table = open();
    const rest: { entry: number; reader: StreamReader }[] = [];
    let at = -1;
    for (const entry of entries) {
      const component = changes.components[entry] as number;
      at = keys[at + 1] === component ? at + 1 : firstWhere(keys, (key) => key >= component);
      if (needsEarlier || (changes.tos[entry] as number) <= (table.cells[at * HEAD_CELLS + HEAD.last] as number)) {
        rest.push({ entry, reader: new StreamReader(context, table.headAt(at)) });
        continue;
      }
      const first = table.cells[at * HEAD_CELLS + HEAD.first] as number;
      effects.froms[entry] = startOf(gridAt(entry), changes.froms[entry] as number, first);
      effects.tos[entry] = Infinity;
    }
    return rest;
  });
}

async function spreadByNeighbours(context: Context, spreading: Spreading, entries: number[]): Promise<void> {
  const { variable, changes, zones, gridAt, effects } = spreading;
  const prefetcher = new Prefetcher(context);
  const reads = (await spreadByHeads(context, spreading, entries)).map(({ entry, reader }) => {
    const change = { from: changes.froms[entry] as number, to: changes.tos[entry] as number };
    const { last, tailFrom } = reader.head;
    const around = (time: number) => prefetcher.add(reader, { from: time, to: time + 1 });
    // Just after a spill, the samples before an append are in the last chunk.
    const earlier = tailCount(reader.head) < FEW_SAMPLES ? Math.min(change.from, tailFrom) : change.from;
    const batch = Math.max(looksBack(variable) ? around(earlier) : -1, change.to <= last ? around(change.to) : -1);
    return { entry, reader, change, batch };
  });
  for (const { entry, reader, change, batch } of reads) {
    await prefetcher.ready(batch);
    const ownZone = variable.path.length === 0 ? zoneOf(variable.input.template, zones?.[entry] ?? null) : null;
    // If a chunk is damaged, the run that reads it reports that; it must not stop the queue.
    const { from, to } = await influenceOf({ variable, reader, grid: gridAt(entry) }, change, ownZone).catch(
      () => ALL_TIME,
    );
    effects.froms[entry] = from;
    effects.tos[entry] = to;
    reader.release();
  }
}

/** A moved end counts to the end of its interval. A moved start also changes the rows that have a notice until then. */
function addMoves({ column, variable }: Dependent, { changes, gridAt, effects }: Spreading): void {
  const [mindsStart, mindsEmptiness] = [isMissedUntilFirst(column, variable), isMissedWhileUnwritten(column, variable)];
  for (let i = 0; i < changes.froms.length; i++) {
    const movedFrom = changes.movedFroms[i] as number;
    const end = changes.movedTos[i] as number;
    const movedTo = Number.isFinite(end) ? gridAt(i).endOf(end - 1) : end;
    effects.movedTos[i] = movedTo;
    const movesNotices =
      movedFrom === -Infinity
        ? mindsStart || mindsEmptiness
        : mindsStart && (changes.froms[i] as number) <= movedFrom && movedFrom < (changes.tos[i] as number);
    if (!movesNotices) continue;
    effects.froms[i] = Math.min(effects.froms[i] as number, movedFrom);
    effects.tos[i] = Math.max(effects.tos[i] as number, movedTo);
  }
}

/** An effect for each change, on the component that has the samples. */
export async function effectsOfSamples(
  context: Context,
  dependent: Dependent,
  changes: ChangeColumns,
): Promise<Effects> {
  const { variable } = dependent;
  const { cycle, template } = variable.input;
  const { components, tickets, movedFroms } = changes;
  const zones = cycle || variable.filter ? await ownZonesOf(context.tx, template, components) : null;
  let [zone, grid] = [null as string | null, gridIfKnown(cycle, zoneOf(template, null))];
  function gridAt(entry: number): Grid {
    if (zones && zones[entry] !== zone) {
      zone = zones[entry] as string | null;
      grid = gridIfKnown(cycle, zoneOf(template, zone));
    }
    return grid;
  }
  const column = () => new Float64Array(components.length);
  const effects = { components, tickets, froms: column(), tos: column(), movedFroms, movedTos: column() };
  const spreading = { variable, changes, zones, gridAt, effects };
  const rest = spreadByThemselves(spreading);
  if (rest.length > 0) await spreadByNeighbours(context, spreading, rest);
  addMoves(dependent, spreading);
  return effects;
}
