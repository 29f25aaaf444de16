// Single-sample writes beside a one-field query, as `npm run load` measures them.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { hasK6 } from "../../load/k6.ts";
import { type Section, skipped } from "../section.ts";

const LOAD = fileURLToPath(new URL("../../load/main.js", import.meta.url));

export const k6: Section = {
  name: "k6",
  async measure() {
    if (!hasK6()) return skipped("k6", "it is not on the PATH");
    const { status, stdout, stderr } = spawnSync(process.execPath, [LOAD, "--only", "write-rate", "--json"], {
      encoding: "utf8",
    });
    // A missed rate fails the load test too, but here it is a line of the table.
    const failures = stderr.match(/failed: .*/g) ?? [];
    const onlyMissedRate = failures.length === 1 && failures[0]?.includes("writes per query");
    if (status !== 0 && !onlyMissedRate) throw new Error(`The load test failed:\n${stderr}`);
    const rates: { writesPerSecond: number; queriesPerSecond: number } = JSON.parse(stdout);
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
