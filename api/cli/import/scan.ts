// Reads a whole file into the spool, and refuses it at the first cell that the server would not take.
import { Refusal } from "../../errors.ts";
import { isSafe, objectionTo, readsAsEpochSeconds } from "../../time/bounds.ts";
import { writeStamp } from "../../time/stamps.ts";
import { counted } from "../text.ts";
import { createBatches } from "./batches.ts";
import { readId } from "./cells.ts";
import type { Destination, Plan } from "./plan.ts";
import { placed, readRows } from "./rows.ts";
import type { Spool } from "./spool.ts";

export interface Tally {
  rows: number;
  samples: number;
  repeats: number;
  /** Cells with no value. */
  skipped: number;
  /** Cells at times that the clocks skipped. */
  dropped: number;
  /** Rows that a filter left out. */
  filtered: number;
  first: number;
  last: number;
}

function checkInBounds({ bounds }: Destination, stamp: string, time: number): void {
  if (isSafe(time, bounds)) return;
  const objection = objectionTo(time, readsAsEpochSeconds(Number(stamp)), bounds);
  if (objection) throw new Refusal("BAD_VALUE", `${objection}.`);
}

function checkOnGrid(plan: Plan, { column, cycle }: Destination, component: string, time: number): void {
  const grid = cycle && plan.gridOf(cycle, component);
  if (!grid || grid.startOf(time) === time) return;
  throw new Refusal(
    "OFF_GRID",
    `${writeStamp(time)} is not the start of a '${cycle}' interval of ${column.name}; ${writeStamp(grid.startOf(time))} is. ` +
      "Check --zone and --interval-end, or declare the column with SNAP.",
  );
}

export async function scanFile(
  file: string,
  text: AsyncIterable<string>,
  plan: Plan,
  spool: Pick<Spool, "add">,
): Promise<Tally> {
  const { table, keys, streams, groups, timeText, clockOf } = plan;
  const { header } = table;
  const cycles = new Map(plan.destinations.map(({ stream, cycle }) => [stream, cycle]));
  const batches = createBatches(plan.template, streams, spool, (id, stream) => {
    const cycle = cycles.get(stream);
    return cycle ? plan.gridOf(cycle, id).stepMs : 0;
  });
  const tally = { rows: 0, skipped: 0, dropped: 0, filtered: 0, first: Infinity, last: -Infinity };

  const timeIndex = keys.time[0] ?? -1;

  const ids = new Map<string, string | null>();
  let lastCell: string | undefined;
  let lastId: string | null = null;

  /** Checks each spelling once, and gives the same string for it, which later look-ups need not hash again. */
  function idOf(cell: string): string | null {
    if (cell === lastCell) return lastId;
    const known = ids.get(cell);
    if (known) lastId = known;
    else {
      // A cell may be a view that keeps a whole piece of the file in memory.
      const copy = structuredClone(cell);
      lastId = readId(copy);
      ids.set(copy, lastId);
    }
    lastCell = cell;
    return lastId;
  }

  function readRow(cells: string[], line: number): void {
    if (cells.length !== header.length) {
      const widths = `it has ${counted(cells.length, "cell")} and the header has ${header.length}`;
      throw new Refusal("BAD_VALUE", `${widths}. Put quotes around a cell that holds the separator.`);
    }
    tally.rows++;
    for (const { index, values } of keys.filters) {
      if (values.has((cells[index] as string).trim())) continue;
      tally.filtered++;
      return;
    }
    let at = timeIndex;
    try {
      const stamp = timeText(cells);
      for (const { component, destinations } of groups) {
        at = keys.component;
        const id = component ?? idOf(cells[at] as string);
        if (id === null) throw new Refusal("BAD_VALUE", "the component's id is empty.");
        at = timeIndex;
        // The shorter of two tables side by side ends in rows with neither a time nor a value.
        const time = stamp === "" ? NaN : clockOf(id).read(stamp, line);
        for (const destination of destinations) {
          at = destination.index;
          const value = destination.read(cells[at] as string, id);
          at = timeIndex;
          if (value === null) tally.skipped++;
          else if (time === null) tally.dropped++;
          else if (stamp === "") throw new Refusal("BAD_VALUE", "the time is empty.");
          else {
            checkInBounds(destination, stamp, time);
            checkOnGrid(plan, destination, id, time);
            batches.add(id, destination.stream, time, value === "" && destination.column.references ? null : value);
            if (time < tally.first) tally.first = time;
            if (time > tally.last) tally.last = time;
          }
        }
      }
    } catch (error) {
      if (!(error instanceof Refusal) || at < 0) throw error;
      throw new Refusal(error.code, `in column "${header[at]}", ${error.message}`, error.details);
    }
  }

  await readRows(file, readRow, { ...table, text });
  try {
    for (const clock of plan.clocks.values()) clock.finish();
  } catch (error) {
    throw placed(error, file);
  }
  batches.flush();
  return { ...tally, ...batches.totals };
}
