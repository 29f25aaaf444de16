import { DateTime } from "luxon";
import type uPlot from "uplot";
import { DAY_MS } from "../../api/time/cycles.ts";

const FONT = "12px system-ui, sans-serif";
const CHARACTER_PX = 7;
const LONGEST_LEVEL = 14;

/** For ticks at least so far apart: each tick's format, and that of a second line, given where it changes. */
const TICK_FORMATS: [number, string, string][] = [
  [365 * DAY_MS, "yyyy", ""],
  [28 * DAY_MS, "LLL", "yyyy"],
  [DAY_MS, "d LLL", "yyyy"],
  [60_000, "HH:mm", "d LLL yyyy"],
  [1000, "HH:mm:ss", "d LLL yyyy"],
  [0, "mm:ss.SSS", "d LLL HH'h'"],
];

/** A canvas knows no variables, so they are read at each drawing. */
export const colour = (name: string) => (): string => getComputedStyle(document.documentElement).getPropertyValue(name);

const STYLE = { font: FONT, stroke: colour("--muted"), grid: { stroke: colour("--sunken"), width: 1 } };

export const timeAxis = (zone: string): uPlot.Axis => ({
  ...STYLE,
  size: 44,
  space: 70,
  ticks: { stroke: colour("--line"), width: 1, size: 4 },
  values(plot, ticks, _axis, _space, step) {
    const [, near = "", far = ""] = TICK_FORMATS.find(([least]) => step >= least) ?? [];
    const times = ticks.map((tick) => DateTime.fromMillis(tick, { zone, locale: "en" }));
    const seconds = times.map((time) => time.toFormat(far));
    return times.map((time, i) => {
      const second = seconds[i] ?? "";
      const room = plot.width - plot.valToPos(time.toMillis(), "x", true) / devicePixelRatio;
      const fits = (second.length * CHARACTER_PX) / 2 <= room;
      return time.toFormat(near) + (fits && second !== seconds[i - 1] ? `\n${second}` : "");
    });
  },
});

const shortened = (text: string) => (text.length > LONGEST_LEVEL ? `${text.slice(0, LONGEST_LEVEL - 1)}…` : text);

function formatTick(tick: number): string {
  const isExtreme = Math.abs(tick) >= 1e12 || (tick !== 0 && Math.abs(tick) < 1e-6);
  return tick.toLocaleString("en", { maximumSignificantDigits: 12, notation: isExtreme ? "scientific" : "standard" });
}

export const valueAxis = (levels: string[] | null): uPlot.Axis => ({
  ...STYLE,
  ticks: { show: false },
  size: (_plot, labels) => 12 + CHARACTER_PX * Math.max(4, ...(labels ?? []).map(({ length }) => length)),
  values: (_plot, ticks) => (levels ? levels.map(shortened) : ticks.map(formatTick)),
  ...(levels && { splits: levels.map((_, height) => height) }),
});
