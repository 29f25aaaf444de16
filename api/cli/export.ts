import { pipeline } from "node:stream/promises";
import Papa from "papaparse";
import type { StreamRef } from "../engine/api.ts";
import { writeStamp } from "../time/stamps.ts";
import { UTC } from "../time/zones.ts";
import { connect } from "./client.ts";
import { columnOf, describeTemplate, readPages } from "./operations.ts";
import { guardFormula } from "./text.ts";
import { createTimeReader } from "./times.ts";

export interface ExportOptions extends StreamRef {
  url: string;
  from?: string;
  to?: string;
}

const toCsv = (rows: unknown[][]) => (rows.length > 0 ? `${Papa.unparse(rows, { newline: "\n" })}\n` : "");

export async function exportStream({ url, from, to, ...ref }: ExportOptions): Promise<void> {
  const client = connect(url);
  const template = await describeTemplate(client, ref.template);
  const isText = columnOf(template, ref.stream).type === "STRING";
  const times = createTimeReader(template.zone ?? UTC, "ms");
  const range = { from: from ? times.read(from) : undefined, to: to ? times.read(to) : undefined };
  const toCell = (value: unknown) => (isText && typeof value === "string" ? guardFormula(value) : value);

  async function* csv(): AsyncGenerator<string> {
    // Held back with the first page, so that a refusal leaves the output empty.
    let header = toCsv([["time", ref.stream === "time" ? "value" : guardFormula(ref.stream)]]);
    for await (const page of readPages(client, ref, range)) {
      yield header + toCsv(page.times.map((time, index) => [writeStamp(time), toCell(page.values[index])]));
      header = "";
    }
  }

  await pipeline(csv, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code !== "EPIPE") throw error;
  });
}
