import { useMemo } from "react";
import type { Grid } from "../../api/time/grid.ts";
import { isEmpty, overlap, type Range } from "../../api/time/ranges.ts";
import { useRead } from "../api/client.ts";
import { Plot } from "../chart/plot.tsx";
import { placeOf } from "../chart/zoom.ts";
import { formatTime } from "../ui/format.ts";
import { pathOf } from "../ui/places.ts";
import { Loaded } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { Bands } from "./bands.tsx";
import { curveOf, gapMsOf, hasPeaks, linkCurveOf } from "./curve.ts";
import { MAX_PERIODS } from "./lanes.ts";
import { CurveDocument, LinkCurveDocument } from "./operations.generated.ts";
import type { View } from "./view.ts";

/** The page is never wider. */
const WIDEST_PX = 1400;

interface ChartProps {
  stream: ShownStream;
  grid: Grid;
  view: View;
  at: number | null;
  onPick(time: number): void;
  /** What has just changed. */
  lit: Range[];
}

function useCurve(stream: ShownStream, grid: Grid, { from, to }: Range) {
  const { ref } = stream;
  const isLink = Boolean(stream.column.references);
  const width = Math.min(WIDEST_PX, innerWidth);
  const samples = useRead(
    CurveDocument,
    { ref, from, to, width, gapMs: gapMsOf(stream), hasPeaks: hasPeaks(stream) },
    { keepsPrevious: true, enabled: !isLink },
  );
  const links = useRead(
    LinkCurveDocument,
    { ref, from, to, periods: MAX_PERIODS },
    { keepsPrevious: true, enabled: isLink },
  );
  const data = useMemo(() => {
    const curve = isLink
      ? links.data && linkCurveOf(stream, links.data.stream?.linkHistory, { from, to })
      : samples.data && curveOf(stream, samples.data.stream, grid, { from, to });
    return curve && { ...curve, lines: [curve.line] };
  }, [stream, isLink, links.data, samples.data, grid, from, to]);
  const { error, refetch } = isLink ? links : samples;
  return { data, error, refetch };
}

export function Chart({ stream, grid, view, at, onPick, lit }: ChartProps) {
  const { shown, settled } = view;
  const { zone } = stream.component;
  const mark = (className: string, range: Range) =>
    !isEmpty(overlap(range, shown)) && (
      <div key={`${range.from} ${range.to}`} className={`mark ${className}`} style={placeOf(range, shown)} />
    );
  return (
    <Loaded query={useCurve(stream, grid, settled)}>
      {({ line, lines, cutAt }) => {
        const isBlank = !line.times.some(
          (time, i) => line.values[i] != null && time < settled.to && (line.times[i + 1] ?? time + 1) > settled.from,
        );
        return (
          <>
            <Plot
              lines={lines}
              zone={zone}
              unit={stream.column.unit}
              label={`Chart of ${pathOf(stream.ref)}`}
              range={shown}
              onRange={view.move}
              picked={at}
              onPick={onPick}
              overlay={
                <>
                  {lit.map((range) => mark("lit", range))}
                  {cutAt !== null && mark("dense", { from: cutAt, to: settled.to })}
                  {at !== null && mark("picked", { from: grid.startOf(at), to: grid.endOf(at) })}
                  {isBlank && <p className="empty">No samples {stream.count > 0 ? "in this range" : "yet"}.</p>}
                </>
              }
            >
              <Bands stream={stream} view={view} />
            </Plot>
            {cutAt !== null && (
              <p className="callout warn">
                Too many values to draw after {formatTime(cutAt, zone)}. Zoom in to see them.
              </p>
            )}
            <p className="muted hint">
              Drag or scroll to zoom, Shift-drag to pan, click to explain. Keys: <kbd>+</kbd> <kbd>-</kbd> zoom,{" "}
              <kbd>←</kbd> <kbd>→</kbd> pan, <kbd>0</kbd> all, <kbd>,</kbd> <kbd>.</kbd> previous and next point.
            </p>
          </>
        );
      }}
    </Loaded>
  );
}
