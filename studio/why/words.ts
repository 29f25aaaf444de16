import { formatTime, formatValue } from "../ui/format.ts";
import type { ReadingFragment } from "./operations.generated.ts";

type Span = Record<"from" | "to", string | number | null>;

export function formatSpan({ from, to }: Span, zone: string): string {
  if (from !== null && to !== null) {
    const start = formatTime(from, zone);
    const day = start.slice(0, start.indexOf(" ") + 1);
    return `from ${start} to ${formatTime(to, zone).replace(day, "")}`;
  }
  if (from !== null) return `since ${formatTime(from, zone)}`;
  return to !== null ? `until ${formatTime(to, zone)}` : "at all times";
}

/** How a variable reads its targets, in the words of DDL. */
export function formatReading(variable: ReadingFragment): string {
  const { source, cycle, fan, offset, timeFilter } = variable;
  const clauses = [
    source,
    cycle && `CYCLE '${cycle}'`,
    cycle && variable.function !== "LAST" && `FUNCTION ${variable.function}`,
    timeFilter && `TIME_FILTER '${timeFilter}'`,
    variable.fillForward && "FILL_FORWARD",
    fan !== "NONE" && `FAN ${fan}`,
    variable.requireAll && "REQUIRE_ALL",
    offset < 0 && `OFFSET ${offset}`,
    variable.default != null && `DEFAULT ${formatValue(variable.default)}`,
  ];
  return clauses.filter(Boolean).join(" ");
}
