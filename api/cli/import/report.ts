// What the command prints.
import { SingleBar } from "cli-progress";
import type { Overwritten } from "../../engine/model/nouns.ts";
import { isNoValue } from "../../language/cell-text.ts";
import { writeStamp } from "../../time/stamps.ts";
import { counted } from "../text.ts";
import { decimalMarkShownBy } from "./decimals.ts";
import { type Keys, valueColumnsOf } from "./layout.ts";
import type { ImportOptions } from "./options.ts";
import type { Plan } from "./plan.ts";
import type { Tally } from "./scan.ts";
import { indexOfHeading, type Table } from "./table.ts";

/** The bar is drawn on standard error, and only if that is a terminal. */
export async function withProgress<Result>(
  label: string,
  total: number,
  work: (onProgress: (done: number) => void) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({ format: `${label} {bar} {percentage}%`, clearOnComplete: true, linewrap: true });
  bar.start(total, 0);
  return work((done) => bar.update(done)).finally(() => bar.stop());
}

const lines = (all: (string | false | undefined)[]) => all.filter(Boolean).join("\n");

const columnName = ({ header }: Table, index: number) => `column ${index + 1} ${JSON.stringify(header[index]?.trim())}`;

export function describeTable(table: Table, keys: Keys): string {
  return lines([
    `Delimiter: ${JSON.stringify(table.delimiter)}`,
    `Columns: ${table.header.map((cell, index) => `${index + 1} ${JSON.stringify(cell.trim())}`).join(", ")}`,
    keys.time.length > 0 && `Time: ${keys.time.map((index) => columnName(table, index)).join(" and ")}`,
    keys.component >= 0 && `Component: ${columnName(table, keys.component)}`,
  ]);
}

export function describePlan({ table, destinations, dateOrder, decimal }: Plan): string {
  return lines([
    dateOrder && `Date order: ${dateOrder}`,
    decimal && `Decimal mark: ${decimal}`,
    ...destinations.map(({ component, column, index }) => {
      return `Stream ${component === null ? "" : `${component}/`}${column.name} (${column.type}): ${columnName(table, index)}`;
    }),
  ]);
}

export function summarize(
  tally: Tally,
  { table, zonesUsed, passedOnce }: Plan,
  options: ImportOptions,
  overwritten?: Overwritten,
): string {
  const span = tally.samples > 0 ? `, from ${writeStamp(tally.first)} to ${writeStamp(tally.last)}` : "";
  const wrote = options.dryRun ? "would write" : "wrote";
  const zoneOrigin = options.zone ? "" : " (choose another with --zone)";
  return lines([
    `Read ${counted(tally.rows, "row")} and ${wrote} ${counted(tally.samples, "sample")}${span}.`,
    table.titles.length > 0 && `Skipped ${counted(table.titles.length, "row")} above the header.`,
    tally.filtered > 0 && `Skipped ${counted(tally.filtered, "row")} that --where leaves out.`,
    tally.skipped > 0 && `Skipped ${counted(tally.skipped, "cell")} with no value.`,
    tally.dropped > 0 && `Dropped ${counted(tally.dropped, "cell")} at times that the clocks skipped.`,
    tally.repeats > 0 &&
      `At least ${counted(tally.repeats, "sample")} repeated an earlier one's time; the last was kept.`,
    overwritten &&
      `SNAP put different values into one interval, which overwrote ${counted(overwritten.count, "value")}. ` +
        `The first is in ${overwritten.warning}.`,
    passedOnce.size > 0 &&
      `The clocks repeated the hour at ${[...passedOnce].slice(0, 3).join(", ")}${passedOnce.size > 3 ? " and more" : ""}, ` +
        "but the file has it once. It was read as following on from the row before (choose with --repeated-time).",
    zonesUsed.size > 0 && `Times without an offset were read in ${[...zonesUsed].join(", ")}${zoneOrigin}.`,
  ]);
}

function typeOf(sample: string[][], index: number): string {
  const cells = sample.map((row) => (row[index] ?? "").trim()).filter((cell) => !isNoValue(cell));
  if (cells.every((cell) => /^[+-]?(0|[1-9]\d*)$/.test(cell) || decimalMarkShownBy(cell))) return "DOUBLE";
  return cells.every((cell) => /^(true|false)$/i.test(cell)) ? "BOOLEAN" : "STRING";
}

function streamName(heading: string): string {
  const words = heading
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["value"];
  return words.slice(0, 4).join("_").replace(/^\d/, "value_$&");
}

/** A template to start from, with the types that the first rows suggest. */
export function suggestDdl(table: Table, keys: Keys, { template, stream, wide, zone }: ImportOptions): string {
  const found = valueColumnsOf(table.header, keys);
  const streams = new Map<string, number>();
  for (const [name = "", ...heading] of (stream ?? []).map((mapping) => mapping.split("="))) {
    streams.set(name, wide ? (found[0]?.index ?? 0) : indexOfHeading(table.header, heading.join("=") || name));
  }
  for (const { heading, index } of stream ? [] : found) {
    const name = wide ? (/\/(\w+)$/.exec(heading)?.[1] ?? "value") : streamName(heading);
    streams.set(streams.has(name) && !wide ? `${name}_${index + 1}` : name, index);
  }
  const columns = [...streams].map(([name, index]) => `  ${name} ${typeOf(table.sample, index)}`);
  return lines([
    `There is no template "${template}" yet. Start from this, with \`headrace apply\`:`,
    `CREATE TABLE ${template} (\n${columns.join(",\n")}\n)${zone ? ` WITH (TIMEZONE_ID = '${zone}')` : ""};`,
  ]);
}
