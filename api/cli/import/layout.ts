// Which cell of a row holds what.

import { type ColumnFacts, columnOf, type TemplateFacts } from "../../client/operations.ts";
import { Refusal } from "../../errors.ts";
import { readId } from "./cells.ts";
import type { ImportOptions } from "./options.ts";
import { looksLikeTime } from "./spellings.ts";
import { foldHeading, indexOfHeading, type Table } from "./table.ts";

/** The columns that say when and whose a row is, and whether to read it. Each is an index into the row. */
export interface Keys {
  /** One, or a date's and a time's. None with `--at`. */
  time: number[];
  /** -1 unless the rows name their components. */
  component: number;
  filters: { index: number; values: Set<string> }[];
}

export interface Mapping {
  index: number;
  column: ColumnFacts;
  /** Null if each row names its own. */
  component: string | null;
}

const refuse = (message: string) => new Refusal("BAD_VALUE", message);

export function splitAtEquals(argument: string): [string, string | undefined] {
  const at = argument.indexOf("=");
  return at < 0 ? [argument, undefined] : [argument.slice(0, at), argument.slice(at + 1)];
}

export function headingsAskedFor({ timeColumn, componentColumn, stream = [], wide }: ImportOptions): string[] {
  const streams = wide ? [] : stream.map(splitAtEquals).map(([name, heading]) => heading ?? name);
  return [...new Set([timeColumn, ...(timeColumn?.split(",") ?? []), componentColumn, ...streams])].flatMap(
    (each) => each ?? [],
  );
}

function timeColumnsOf({ header, sample }: Table, { timeColumn, at, dryRun }: ImportOptions): number[] {
  if (at) return [];
  if (timeColumn) {
    const isOne = header.some((cell) => foldHeading(cell) === foldHeading(timeColumn));
    return (isOne ? [timeColumn] : timeColumn.split(",")).map((heading) => indexOfHeading(header, heading));
  }
  const where = (test: (cell: string) => boolean) => (sample[0] ?? []).flatMap((cell, i) => (test(cell) ? [i] : []));
  const [dates, clocks] = [where(looksLikeTime), where((cell) => /^\s*\d\d?:\d\d/.test(cell))];
  if (dates.length === 1 && clocks.length === 0) return dates;
  // As `export` writes it: a value beside it may look like a time of day.
  if (header[0] === "time" && /^\d{4}-\d\d-\d\dT/.test(sample[0]?.[0] ?? "")) return [0];
  if (dryRun && dates.length > 0) return [...dates.slice(0, 1), ...clocks.slice(0, 1)];
  if (header[0] === "time" && clocks.length === 0) return [0];
  throw refuse("Name the times' column with --time-column NAME or DATE,TIME, or give all rows one time with --at.");
}

export function keysOf(table: Table, options: ImportOptions): Keys {
  const filters = new Map<number, Set<string>>();
  for (const [heading, value] of (options.where ?? []).map(splitAtEquals)) {
    if (value === undefined) throw refuse(`--where takes COLUMN=VALUE, not "${heading}".`);
    const index = indexOfHeading(table.header, heading);
    filters.set(index, (filters.get(index) ?? new Set<string>()).add(value.trim()));
  }
  const isNamed = !options.component && !options.wide && table.header.includes("component");
  const component = options.componentColumn ?? (isNamed ? "component" : undefined);
  return {
    time: timeColumnsOf(table, options),
    component: component ? indexOfHeading(table.header, component) : -1,
    filters: [...filters].map(([index, values]) => ({ index, values })),
  };
}

/** The columns that have a heading and are no key. */
export function valueColumnsOf(header: string[], keys: Keys): { index: number; heading: string }[] {
  const taken = new Set([...keys.time, keys.component, ...keys.filters.map(({ index }) => index)]);
  return header.flatMap((cell, index) => (taken.has(index) || !cell.trim() ? [] : [{ index, heading: cell.trim() }]));
}

/** A heading is a component's id, or without `--stream` it is `component/stream`. */
function wideMappings(template: TemplateFacts, header: string[], keys: Keys, streams: string[]): Mapping[] {
  if (streams.length > 1) throw refuse("--wide takes one --stream, or none if the headings are component/stream.");
  return valueColumnsOf(header, keys).map(({ index, heading }) => {
    // `export` names the stream too where a component's id would clash with the time column.
    const isId = streams[0] && heading !== `time/${streams[0]}`;
    const slash = isId ? heading.length : heading.lastIndexOf("/");
    if (slash < 1) throw refuse(`The heading "${heading}" is not component/stream. Name the stream with --stream.`);
    const column = columnOf(template, streams[0] ?? heading.slice(slash + 1));
    return { index, column, component: readId(heading.slice(0, slash)) };
  });
}

function longMappings(template: TemplateFacts, header: string[], keys: Keys, options: ImportOptions): Mapping[] {
  const component = options.component || null;
  if (component === null && keys.component < 0) {
    throw refuse("Say whose samples these are, with --component ID, --component-column NAME or --wide.");
  }
  if (options.stream) {
    return options.stream.map(splitAtEquals).map(([stream, heading]) => {
      return { column: columnOf(template, stream), index: indexOfHeading(header, heading || stream), component };
    });
  }
  return valueColumnsOf(header, keys).map(({ index, heading }) => {
    const alike = template.columns.filter(({ name }) => foldHeading(name) === foldHeading(heading));
    const column = alike.find(({ name }) => name === heading) ?? alike[0];
    if (column) return { index, column, component };
    throw refuse(`${template.name} has no stream "${heading}". Choose the columns with --stream STREAM=COLUMN.`);
  });
}

export function mappingsOf(template: TemplateFacts, header: string[], keys: Keys, options: ImportOptions): Mapping[] {
  const mappings = options.wide
    ? wideMappings(template, header, keys, options.stream ?? [])
    : longMappings(template, header, keys, options);
  if (mappings.length === 0) throw refuse("The file has no column of values.");
  const seen = new Set<string>();
  for (const { column, component } of mappings) {
    if (column.derived) {
      const fix = options.wide ? "Leave its columns out of the file" : "Name the other streams with --stream";
      throw new Refusal("READ_ONLY", `${template.name}.${column.name} is derived, so it cannot be written. ${fix}.`);
    }
    const path = component === null ? column.name : `${component}/${column.name}`;
    if (seen.has(path)) throw refuse(`Two columns go to ${path}. Give each stream one column.`);
    seen.add(path);
  }
  return mappings;
}
