// Which cell of a row holds what.
import { Refusal } from "../../errors.ts";
import { columnOf, type TemplateFacts } from "../operations.ts";
import type { TimeReader } from "../times.ts";
import { type CellReader, cellReaderOf } from "./cells.ts";

export interface Destination {
  stream: string;
  /** The header of the file's column. */
  heading: string;
  read: CellReader;
  /** The cycle whose intervals its times must start. */
  cycle: string | null;
}

/** From arguments of the form `STREAM=COLUMN`, or `STREAM` where the column has the same name. */
export function destinationsOf(template: TemplateFacts, mappings: readonly string[], times: TimeReader): Destination[] {
  const destinations = mappings.map((mapping) => {
    const [stream = "", ...rest] = mapping.split("=");
    const column = columnOf(template, stream);
    if (column.derived)
      throw new Refusal("READ_ONLY", `${template.name}.${stream} is derived, so it cannot be written.`);
    const cycle = column.snap ? null : column.cycle;
    return { stream, heading: rest.join("=") || stream, read: cellReaderOf(column, times), cycle };
  });
  const twice = destinations.find(({ stream }, i) => destinations.findIndex((each) => each.stream === stream) !== i);
  if (twice) throw new Refusal("BAD_VALUE", `--stream names ${twice.stream} twice. Give each stream one column.`);
  return destinations;
}

/** Letter case matters only where it tells two columns apart. */
export function indexOfHeading(header: readonly string[], heading: string): number {
  const matching = (fold: (text: string) => string) =>
    header.flatMap((cell, index) => (fold(cell.trim()) === fold(heading.trim()) ? [index] : []));
  const exact = matching(String);
  const [index, another] = exact.length > 0 ? exact : matching((text) => text.toLowerCase());
  if (index === undefined) {
    const found = header.map((cell) => JSON.stringify(cell.slice(0, 60))).join(", ");
    throw new Refusal(
      "BAD_VALUE",
      `there is no column "${heading}". The first row must be the header; it has ${found}.`,
    );
  }
  if (another !== undefined) throw new Refusal("BAD_VALUE", `two columns are called "${heading}". Rename one.`);
  return index;
}
