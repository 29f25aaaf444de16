// Single-sample writes beside a one-field query, as `npm run load` measures them.
import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type Section, skipped } from "../section.ts";

const LOAD = fileURLToPath(new URL("../../load/main.js", import.meta.url));

export const k6: Section = {
  name: "k6",
  async measure() {
    if (spawnSync("k6", ["version"]).error) return skipped("k6", "it is not on the PATH");
    const { stdout } = await promisify(execFile)(process.execPath, [LOAD, "--only", "write-rate", "--json"]);
    const rates: { writesPerSecond: number; queriesPerSecond: number } = JSON.parse(
      stdout.trim().split("\n").at(-1) ?? "",
    );
    return [
      {
        name: "single-sample writes under k6",
        server: "warm",
        unit: "a second",
        headrace: rates.writesPerSecond,
        against: { name: "a one-field query", value: rates.queriesPerSecond },
        goal: { atLeast: 0.5 },
      },
    ];
  },
};
