// The range of time that the view shows, which lives in the address.
import { useEffect, useRef, useState } from "react";
import { DAY_MS } from "../../api/time/cycles.ts";
import type { Grid } from "../../api/time/grid.ts";
import type { Range } from "../../api/time/ranges.ts";
import { drawable } from "../chart/zoom.ts";
import { millisecondsOf } from "../ui/format.ts";
import { usePlace } from "../ui/places.ts";
import type { ShownStream } from "../ui/stream-page.tsx";

/** A gesture is over after this long, and what it shows is read. */
const REST_MS = 120;

export interface View {
  /** Follows a gesture as it happens. */
  shown: Range;
  /** What to read. */
  settled: Range;
  isZoomed: boolean;
  /** Null shows everything. */
  move(range: Range | null): void;
}

export function timeIn(place: URLSearchParams, name: string): number | null {
  const text = place.get(name) ?? "";
  return /^-?\d+$/.test(text) ? Number(text) : null;
}

/** With ends that read well, less than a pixel or two from where they were. */
function rounded({ from, to }: Range): Range {
  const unit = [3_600_000, 60_000, 1000].find((length) => length * 500 <= to - from) ?? 1;
  return drawable({ from: Math.round(from / unit) * unit, to: Math.round(to / unit) * unit });
}

function wholeOf({ head, tail, column }: ShownStream, grid: Grid): Range {
  const today = Math.floor(Date.now() / DAY_MS) * DAY_MS;
  if (!head || !tail) return { from: today, to: today + DAY_MS };
  const [from, last] = [millisecondsOf(head), millisecondsOf(tail)];
  if (column.cycle) return { from, to: grid.endOf(last) };
  // A last value that holds needs room to be seen.
  const margin = Math.ceil((last - from) * (column.references || column.kind === "POINT" ? 0.1 : 0.01)) || DAY_MS;
  return rounded({ from: from - margin, to: last + margin });
}

export function useView(stream: ShownStream, grid: Grid): View {
  const [place, changePlace] = usePlace();
  const [moving, setMoving] = useState<Range | null>(null);
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);
  const [from, to] = [timeIn(place, "from"), timeIn(place, "to")];
  const whole = wholeOf(stream, grid);
  const settled = drawable({ from: from ?? whole.from, to: to ?? whole.to });
  const isZoomed = from !== null || to !== null;

  function move(range: Range | null): void {
    clearTimeout(timer.current);
    setMoving(range);
    if (!range) changePlace({ from: null, to: null });
    else
      timer.current = window.setTimeout(() => {
        changePlace({ ...rounded(range) }, { replace: isZoomed });
        setMoving(null);
      }, REST_MS);
  }
  return { shown: moving ?? settled, settled, isZoomed, move };
}
