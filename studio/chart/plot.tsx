import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { firstWhere, type Range } from "../../api/time/ranges.ts";
import { formatTime, formatValue } from "../ui/format.ts";
import { colour, timeAxis, valueAxis } from "./axes.ts";
import { listenForGestures } from "./gestures.ts";
import { heightsIn, heightsOf, type Line, summaryOf } from "./lines.ts";
import { pathsOf } from "./paths.ts";
import "./plot.css";
import { drawable, MOVES } from "./zoom.ts";

const COLOURS = ["--accent", "--warn", "--good", "--bad"];
const RIGHT_PX = 26;
/** A wide line through more points than this is a blot, and slow to draw. */
const FEW_POINTS = 300;

export interface PlotProps {
  lines: Line[];
  zone: string;
  unit?: string | null;
  label: string;
  /** By default, all of the lines. */
  range?: Range;
  /** Makes it zoom and pan. Null asks for everything. */
  onRange?(range: Range | null): void;
  /** The time of a sample of the first line. */
  picked?: number | null;
  onPick?(time: number): void;
  /** Laid over the area of the lines. */
  overlay?: ReactNode;
  /** Set beneath it, as wide as the time axis. */
  children?: ReactNode;
}

/** The sample that holds at a time, or else the nearest. */
function indexAt({ times, isStepped }: Line, time: number): number {
  const next = firstWhere(times, (each) => each > time);
  const isNextNearer = (times[next] ?? Infinity) - time < time - (times[next - 1] ?? -Infinity);
  return !isStepped && isNextNearer ? next : next - 1;
}

function extentOf(lines: Line[]): Range {
  const ends = lines.flatMap(({ times }) => [...times.slice(0, 1), ...times.slice(-1)]);
  const [from, to] = ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : [0, 0];
  const margin = (to - from) / 100 || 3_600_000;
  return drawable({ from: from - margin, to: to + margin });
}

export function Plot({ lines, zone, unit, label, range, onRange, picked, onPick, overlay, children }: PlotProps) {
  const frame = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<uPlot | null>(null);
  const [left, setLeft] = useState(0);
  const [hovered, setHovered] = useState<number | null>(null);
  const { ofLines, levels } = useMemo(() => heightsOf(lines), [lines]);
  const summary = useMemo(() => lines.map((line) => summaryOf(line, zone, unit)).join(" "), [lines, zone, unit]);
  const shown = range ?? extentOf(lines);
  const styles = lines.map(({ isDashed, isStepped }, i) => ({
    isDashed,
    isStepped: Boolean(isStepped || levels),
    tone: COLOURS[i % COLOURS.length] as string,
  }));
  // All that uPlot must be told when it is made.
  const shape = JSON.stringify({ styles, levels, zone, isMovable: Boolean(onRange) });

  const move = useEffectEvent((next: Range | null) => onRange?.(next));
  const pick = useEffectEvent((time: number) => {
    const [line] = lines;
    if (line) onPick?.(line.times[indexAt(line, time)] ?? Math.round(time));
  });
  const heightRange = useEffectEvent((): uPlot.Range.MinMax => {
    if (levels) return [-0.5, levels.length - 0.5];
    const heights = lines.flatMap((line, i) => heightsIn(line, ofLines[i] ?? [], shown)).sort((a, b) => a - b);
    return uPlot.rangeNum(heights[0] ?? 0, heights.at(-1) ?? 1, 0.1, true);
  });
  const create = useEffectEvent((element: HTMLElement) => {
    const options: uPlot.Options = {
      width: element.clientWidth,
      height: element.clientHeight,
      ms: 1,
      tzDate: (time) => uPlot.tzDate(new Date(time), zone),
      padding: [8, RIGHT_PX, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, bind: { dblclick: () => null }, points: { show: false } },
      scales: { x: { range: (_, min, max) => [min, max] }, y: { range: () => heightRange() } },
      axes: [timeAxis(zone), valueAxis(levels)],
      series: [
        {},
        ...styles.map(({ isDashed, isStepped, tone }) => ({
          stroke: colour(tone),
          dash: isDashed ? [6, 4] : undefined,
          paths: pathsOf(isStepped),
          points: { size: 5, space: 12, fill: colour(tone) },
        })),
      ],
      hooks: {
        setSize: [({ bbox }) => setLeft(bbox.left / uPlot.pxRatio)],
        setCursor: [(own) => setHovered((own.cursor.left ?? -1) < 0 ? null : own.posToVal(own.cursor.left ?? 0, "x"))],
      },
    };
    const made = new uPlot(options, [[], ...styles.map(() => [])], element);
    if (onRange) listenForGestures(made, { move, pick });
    return made;
  });

  useEffect(() => {
    const element = frame.current as HTMLElement;
    const made = create(element);
    const sizes = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: element.clientHeight }));
    sizes.observe(element);
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    scheme.onchange = () => made.redraw(false);
    setPlot(made);
    return () => {
      sizes.disconnect();
      scheme.onchange = null;
      made.destroy();
    };
  }, [shape]);

  useEffect(() => {
    if (plot?.series.length !== lines.length + 1 || lines.length === 0) return;
    for (const [i, series] of plot.series.slice(1).entries()) {
      series.width = (ofLines[i]?.length ?? 0) > FEW_POINTS ? 1 : 2;
    }
    plot.batch(() => {
      plot.setData(uPlot.join(lines.map(({ times }, i) => [times, ofLines[i] ?? []])), false);
      plot.setScale("x", { min: shown.from, max: shown.to });
    });
  }, [plot, lines, ofLines, shown.from, shown.to]);

  function onKeyDown(event: React.KeyboardEvent): void {
    if (!onRange || event.ctrlKey || event.metaKey || event.altKey) return;
    const found = MOVES.find(({ keys }) => keys.includes(event.key));
    const times = lines[0]?.times.filter((_, i) => lines[0]?.values[i] != null) ?? [];
    const neighbour = {
      ",": times.findLast((time) => time < (picked ?? shown.to)),
      ".": times.find((time) => time > (picked ?? shown.from - 1)),
    }[event.key];
    if (found) onRange(found.move(shown));
    else if (event.key === "0") onRange(null);
    else if (neighbour !== undefined) onPick?.(neighbour);
    else return;
    event.preventDefault();
  }

  const margins = { marginLeft: left, marginRight: RIGHT_PX };
  return (
    <div className="plot">
      <div className="plot-legend">
        {lines.map((line, i) => {
          const index = hovered === null ? line.times.indexOf(picked ?? Number.NaN) : indexAt(line, hovered);
          return (
            <span key={line.label}>
              <i style={{ borderTop: `2px ${line.isDashed ? "dashed" : "solid"} var(${styles[i]?.tone})` }} />
              {line.label} {index < 0 ? unit && `(${unit})` : <b>{formatValue(line.values[index], unit)}</b>}{" "}
              {index >= 0 && <span className="muted time">{formatTime(line.times[index], zone)}</span>}
            </span>
          );
        })}
      </div>
      <div className="plot-area">
        <div
          ref={frame}
          role="img"
          aria-label={`${label}. ${summary}`}
          tabIndex={onRange ? 0 : undefined}
          onKeyDown={onKeyDown}
        />
        <div className="plot-overlay" style={margins}>
          {overlay}
        </div>
      </div>
      {children && <div style={margins}>{children}</div>}
    </div>
  );
}
