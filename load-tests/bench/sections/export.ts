// The fleet's readings through `headrace export`, from starting the command to its last line.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { timeRuns } from "../measures.ts";
import type { Section } from "../section.ts";
import { COMMAND, withServer } from "../server.ts";

const FORMS = {
  "long CSV": [],
  "long CSV in a zone": ["--zone", "Europe/London"],
  "wide CSV": ["--layout", "wide"],
  "long JSON Lines": ["--format", "jsonl"],
};

async function countLines(url: string, options: string[]): Promise<number> {
  const command = [COMMAND, "export", "--url", url, "--template", "meter", "--stream", "kwh", ...options];
  const child = spawn(process.execPath, command, { stdio: ["ignore", "pipe", "inherit"] });
  let lines = 0;
  child.stdout.on("data", (bytes: Buffer) => {
    for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
  });
  assert.equal((await once(child, "close"))[0], 0, "The export failed.");
  return lines;
}

export const exporting: Section = {
  name: "export",
  async measure(bench) {
    const { samples } = bench.fleet();
    const table: Record<string, Record<string, number>> = {};
    await withServer((await bench.loaded()).storage, async ({ url }) => {
      for (const [name, options] of Object.entries(FORMS)) {
        let lines = 0;
        const work = async () => {
          lines = await countLines(url, options);
        };
        const { medianMs } = await timeRuns(1, work, async () => {});
        if (name.startsWith("long")) assert.equal(lines, samples + (name.includes("CSV") ? 1 : 0), name);
        table[name] = { lines, ms: Math.round(medianMs), "samples a second": Math.round((samples / medianMs) * 1000) };
      }
    });
    console.table(table);
    return [];
  },
};
