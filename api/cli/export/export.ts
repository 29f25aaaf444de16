import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { longBlocks, wideBlocks } from "../../client/blocks.ts";
import { connect, patient } from "../../client/client.ts";
import { cellTypeOf, csv, jsonLines } from "../../client/formats.ts";
import { linesOf } from "../../client/lines.ts";
import { describeTemplate } from "../../client/operations.ts";
import { createPageReader } from "../../client/pages.ts";
import { headingsOf, type SelectionOptions, select } from "../../client/selection.ts";
import { createStampWriter } from "../../client/stamps.ts";
import { createTimeReader } from "../../client/times.ts";
import { UTC } from "../../time/zones.ts";

export interface ExportOptions extends SelectionOptions {
  url: string;
  template: string;
  from?: string;
  to?: string;
  cycle?: string;
  function?: string;
  per?: string;
  zone?: string;
  layout: "long" | "wide";
  format: "csv" | "jsonl";
}

/** Asks for each item while the one before is being used. */
async function* oneAhead<Item>(items: AsyncIterator<Item>): AsyncGenerator<Item> {
  for (let current = await items.next(); !current.done; ) {
    const coming = items.next();
    // It is awaited below, unless the reader has left by then.
    coming.catch(() => {});
    yield current.value;
    current = await coming;
  }
}

export async function exportStreams(options: ExportOptions): Promise<void> {
  const { from, to, cycle, per, zone } = options;
  const client = patient(connect(options.url));
  const template = await describeTemplate(client, options.template);
  const times = createTimeReader(zone ?? template.zone ?? UTC, "ms");
  const range = { from: from ? times.read(from) : null, to: to ? times.read(to) : null };
  const rollup = options.function?.toUpperCase();
  const { columns, components } = await select(client, template, options, range.from);
  const read = createPageReader(client, { to: range.to, cycle, per, function: rollup });

  const isWide = options.layout === "wide";
  const namesComponent = !isWide && options.component?.length !== 1;
  const types = columns.map((column) =>
    /^M(IN|AX)_TIME$/.test(rollup ?? ((cycle && column.rollup) || ""))
      ? "DATETIME"
      : cellTypeOf(column.type, column.references),
  );
  const format = (options.format === "csv" ? csv : jsonLines)({
    namesComponent,
    headings: headingsOf(columns, isWide ? components : null, namesComponent, options.format),
    types: isWide ? components.flatMap(() => types) : types,
    stamp: createStampWriter(zone ?? UTC),
  });

  async function* text(): AsyncGenerator<string> {
    // Held back with the first lines, so that a refusal leaves the output empty.
    let { header } = format;
    for await (const blocks of oneAhead((isWide ? wideBlocks : longBlocks)(read, components))) {
      for (const lines of linesOf(blocks, format)) {
        yield header + lines;
        header = "";
        // Writing to a file never waits, and the next request needs turns to travel.
        await setImmediate();
      }
    }
    yield header;
  }

  await pipeline(text, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code !== "EPIPE") throw error;
  });
}
