// Reads a whole file into the spool, and refuses it at the first cell that the server would not take.
import { Refusal } from "../../errors.ts";
import { writeStamp } from "../../time/stamps.ts";
import { counted } from "../text.ts";
import type { TimeReader } from "../times.ts";
import { createBatches } from "./batches.ts";
import { readId } from "./cells.ts";
import type { GridFinder } from "./grids.ts";
import { type Destination, indexOfHeading } from "./layout.ts";
import { readRows } from "./rows.ts";
import type { Spool } from "./spool.ts";

export interface ScanPlan {
  template: string;
  component: { id: string } | { heading: string };
  timeHeading: string;
  times: TimeReader;
  destinations: Destination[];
  gridOf: GridFinder;
}

export interface Tally {
  rows: number;
  samples: number;
  repeats: number;
  /** Cells with no value. */
  skipped: number;
  first: number;
  last: number;
}

function checkOnGrid(plan: ScanPlan, { stream, cycle }: Destination, component: string, time: number): void {
  const grid = cycle && plan.gridOf(cycle, component);
  if (!grid || grid.startOf(time) === time) return;
  throw new Refusal(
    "OFF_GRID",
    `${writeStamp(time)} is not the start of a '${cycle}' interval of ${stream}; ${writeStamp(grid.startOf(time))} is. ` +
      "Check --zone, or declare the column with SNAP.",
  );
}

export async function scanFile(file: string, plan: ScanPlan, spool: Spool): Promise<Tally> {
  const { component, destinations, times } = plan;
  const streams = destinations.map(({ stream }) => stream);
  const batches = createBatches(plan.template, streams, spool, (id, stream) => {
    const cycle = destinations[stream]?.cycle;
    return cycle ? plan.gridOf(cycle, id).stepMs : 0;
  });
  const tally = { rows: 0, skipped: 0, first: Infinity, last: -Infinity };

  function rowReaderFor(header: string[]): (cells: string[]) => void {
    const timeIndex = indexOfHeading(header, plan.timeHeading);
    const componentIndex = "heading" in component ? indexOfHeading(header, component.heading) : -1;
    const valueIndexes = destinations.map(({ heading }) => indexOfHeading(header, heading));
    return (cells) => {
      if (cells.length !== header.length) {
        const widths = `it has ${counted(cells.length, "cell")} and the header has ${header.length}`;
        throw new Refusal("BAD_VALUE", `${widths}. Put quotes around a cell that holds the separator.`);
      }
      let at = timeIndex;
      try {
        const time = times.read((cells[at] as string).trim());
        at = componentIndex;
        const id = "id" in component ? component.id : readId(cells[at] as string);
        if (id === null) throw new Refusal("BAD_VALUE", "the component's id is empty.");
        for (let stream = 0; stream < destinations.length; stream++) {
          const destination = destinations[stream] as Destination;
          at = valueIndexes[stream] as number;
          const value = destination.read(cells[at] as string);
          if (value === null) {
            tally.skipped++;
            continue;
          }
          at = timeIndex;
          checkOnGrid(plan, destination, id, time);
          batches.add(id, stream, time, value);
          tally.first = Math.min(tally.first, time);
          tally.last = Math.max(tally.last, time);
        }
        tally.rows++;
      } catch (error) {
        throw error instanceof Refusal ? new Refusal(error.code, `in column "${header[at]}", ${error.message}`) : error;
      }
    };
  }

  let readRow: ((cells: string[]) => void) | undefined;
  await readRows(file, (cells) => {
    if (readRow) readRow(cells);
    else readRow = rowReaderFor(cells);
  });
  if (!readRow) throw new Refusal("BAD_VALUE", `${file} is empty.`);
  batches.flush();
  return { ...tally, ...batches.totals };
}
