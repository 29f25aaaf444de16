// Turns values of any type into heights, and says in words what they show.
import { firstWhere, type Range } from "../../api/time/ranges.ts";
import { counted, formatTime, formatValue } from "../ui/format.ts";

export interface Line {
  label: string;
  times: number[];
  /** Null breaks the line. */
  values: unknown[];
  isDashed?: boolean;
  /** Each value holds until the next time. */
  isStepped?: boolean;
}

export interface Heights {
  ofLines: (number | null)[][];
  /** What each whole height stands for, unless the values are numbers. */
  levels: string[] | null;
}

const MAX_LEVELS = 10;

/** A LONG beyond 2^53 travels as text. */
const isNumber = (value: unknown) =>
  typeof value === "number" || (typeof value === "string" && /^-?\d{16,19}$/.test(value));

export function heightsOf(lines: Line[]): Heights {
  const present = lines.flatMap(({ values }) => values.filter((value) => value != null));
  const each = (heightOf: (value: unknown) => number) =>
    lines.map(({ values }) => values.map((value) => (value == null ? null : heightOf(value))));
  if (present.every(isNumber)) return { ofLines: each(Number), levels: null };
  const names = typeof present[0] === "boolean" ? ["false", "true"] : present.map((value) => formatValue(value));
  const distinct = [...new Set(names)];
  const named = distinct.slice(0, MAX_LEVELS).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const others = distinct.length > named.length ? ["(others)"] : [];
  return {
    ofLines: each((value) => named.indexOf(formatValue(value)) + others.length),
    levels: [...others, ...named],
  };
}

/** The heights that show in a range: those in it, and those outside it that the line reaches. */
export function heightsIn({ times, isStepped }: Line, heights: (number | null)[], { from, to }: Range): number[] {
  const start = Math.max(0, firstWhere(times, (time) => time > from) - 1);
  const end = firstWhere(times, (time) => time >= to);
  const reachesOn = !isStepped && heights[end - 1] != null;
  return heights.slice(start, reachesOn ? end + 1 : end).filter((height) => height !== null);
}

export function summaryOf({ label, times, values }: Line, zone: string, unit?: string | null): string {
  const present = values.filter((value) => value != null);
  if (present.length === 0) return `${label}: no values.`;
  const last = values.findLastIndex((value) => value != null);
  const gaps = values.filter((value, i) => value == null && i < last && values[i - 1] != null).length;
  const first = times[values.findIndex((value) => value != null)];
  const facts = [
    `${counted(present.length, "point")} from ${formatTime(first, zone)} to ${formatTime(times[last], zone)}`,
    counted(gaps, "gap"),
  ];
  if (present.every(isNumber)) {
    const numbers = present.map(Number);
    const figures = {
      least: numbers.reduce((a, b) => Math.min(a, b)),
      greatest: numbers.reduce((a, b) => Math.max(a, b)),
      "mean of the points": numbers.reduce((a, b) => a + b) / numbers.length,
    };
    for (const [name, figure] of Object.entries(figures)) facts.push(`${name} ${formatValue(figure, unit)}`);
  }
  return `${label}: ${facts.join(", ")}, last ${formatValue(values[last], unit)}.`;
}
