import { pipeline } from "node:stream/promises";
import Papa from "papaparse";
import type { StreamRef } from "../engine/api.ts";
import type { ValueType } from "../language/definitions.ts";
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

/** Old samples may be of another type than the column is now. */
function toCell(value: unknown, type: ValueType): unknown {
  if (type === "JSON" || typeof value === "object") return JSON.stringify(value);
  const isLong = type === "LONG" && /^-?\d+$/.test(String(value));
  return typeof value === "string" && !isLong ? guardFormula(value) : value;
}

export async function exportStream({ url, from, to, ...ref }: ExportOptions): Promise<void> {
  const client = connect(url);
  const template = await describeTemplate(client, ref.template);
  const { type } = columnOf(template, ref.stream);
  const times = createTimeReader(template.zone ?? UTC, "ms");
  const range = { from: from ? times.read(from) : undefined, to: to ? times.read(to) : undefined };

  async function* csv(): AsyncGenerator<string> {
    // Held back with the first page, so that a refusal leaves the output empty.
    let header = toCsv([["time", ref.stream === "time" ? "value" : guardFormula(ref.stream)]]);
    for await (const page of readPages(client, ref, range)) {
      yield header + toCsv(page.times.map((time, index) => [writeStamp(time), toCell(page.values[index], type)]));
      header = "";
    }
  }

  await pipeline(csv, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code !== "EPIPE") throw error;
  });
}
