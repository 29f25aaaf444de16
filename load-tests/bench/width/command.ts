import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { COMMAND } from "../server.ts";
import type { Series } from "./series.ts";

/** Gives what the command printed, and throws if it fails. */
export async function headrace(url: string, words: string[], options: Record<string, string> = {}): Promise<string> {
  const flags = Object.entries({ url, ...options }).flatMap(([name, value]) => [`--${name}`, value]);
  const run = promisify(execFile)(process.execPath, [COMMAND, ...words, ...flags], { maxBuffer: 2 ** 28 });
  return (await run).stdout;
}

export function writeCsv(file: string, data: Series[]): Promise<void> {
  const linesOf = ({ ref, times, values }: Series): string =>
    times.map((time, i) => `${ref.component},${new Date(time).toISOString()},${values[i]}\n`).join("");
  return writeFile(file, `id,time,value\n${data.map(linesOf).join("")}`);
}
