// Scripts in both languages and modes over every meter, from saving them until settled. Series mode in Python is
// compared with the same pandas code in a process of its own, on the same pages, which are made before its clock starts.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { type Fleet, generateFleet, hourlySamples, type Meter } from "../fleet.ts";
import { loadHeadrace } from "../load-headrace.ts";
import { type Measure, timeMs } from "../measures.ts";
import { type Section, skipped } from "../section.ts";
import { withServer } from "../server.ts";
import { withStorage } from "../storage.ts";

const DAYS = 30;
const WINDOW_MS = 3 * 3_600_000;
const PANDAS = 'smooth = x.rolling("3h").mean()';

/** Each gives the mean of the last three hours. */
const SCRIPTS = [
  {
    language: "js",
    mode: "",
    code: `state.seen = (state.seen ?? []).filter(([at]) => at > time - ${WINDOW_MS}).concat([[time, x]]);
      smooth = state.seen.reduce((sum, [, value]) => sum + value, 0) / state.seen.length;`,
  },
  {
    language: "js",
    mode: "SERIES LOOK_BACK 'PT3H'",
    code: `smooth = { times: x.times, values: x.times.map((time, last) => {
      let [sum, i] = [0, last];
      for (; x.times[i] > time - ${WINDOW_MS}; i--) sum += x.values[i];
      return sum / (last - i);
    }) };`,
  },
  {
    language: "python",
    mode: "",
    code: `
      now = time.timestamp() * 1000
      seen = state["seen"] = [each for each in state.get("seen", []) if each[0] > now - ${WINDOW_MS}] + [(now, x)]
      smooth = sum(value for _, value in seen) / len(seen)`,
  },
  { language: "python", mode: "SERIES LOOK_BACK 'PT3H'", code: PANDAS },
];

const PANDAS_ALONE = `
import json, sys, time, pandas as pd
elapsed = 0
for times, values in json.load(sys.stdin):
    whole = pd.Series(values, pd.to_datetime(times, unit="ms", utc=True))
    days = whole.index.floor("D").unique()
    edges = zip(whole.index.searchsorted(days - pd.Timedelta("3h")), whole.index.searchsorted(days + pd.Timedelta("1D")))
    pages = [whole.iloc[first:end].copy() for first, end in edges]
    began = time.perf_counter()
    for x in pages:
        ${PANDAS}
    elapsed += time.perf_counter() - began
print(elapsed * 1000)`;

function pandasAloneMs(python: string, { meters }: Fleet): number {
  const series = meters
    .map(({ readings }) => hourlySamples(readings))
    .map(({ times, values }) => [[...times], [...values]]);
  return Number(execFileSync(python, ["-c", PANDAS_ALONE], { input: JSON.stringify(series), encoding: "utf8" }));
}

function assertSmooth({ readings }: Meter, stored: number[]): void {
  const { times, values } = hourlySamples(readings);
  assert.equal(stored.length, times.length);
  for (const [i, time] of times.entries()) {
    const window = values.filter((_, j) => j <= i && (times[j] as number) > time - WINDOW_MS);
    assert(Math.abs((stored[i] as number) - window.reduce((sum, value) => sum + value) / window.length) < 1e-9);
  }
}

export const scripts: Section = {
  name: "scripts",
  measure: (bench) =>
    withStorage(bench, async (storage) => {
      const python = process.env.HEADRACE_PYTHON;
      const fleet = generateFleet({ ...bench.sizes, days: Math.min(DAYS, bench.sizes.days) });
      await loadHeadrace(storage, fleet);
      const timed = await withServer(storage, async (client) => {
        const lines = [];
        for (const { language, mode, code } of SCRIPTS.filter((each) => python || each.language === "js")) {
          const add = `ALTER TABLE meter ADD SCRIPT s LANGUAGE ${language} ${mode} OUTPUTS (smooth DOUBLE)
            DEPENDS ON (x FROM kwh) AS $$${code}$$`;
          // This starts the worker, which a running server has done already.
          await client.applyAndSettle(`${add}; ALTER TABLE meter DROP SCRIPT s`);
          const ms = Math.round(await timeMs(() => client.applyAndSettle(add)));
          for (const id of [0, fleet.meters.length - 1]) {
            const { values } = await client.read({ template: "meter", component: String(id), stream: "smooth" });
            assertSmooth(fleet.meters[id] as Meter, values);
          }
          await client.applyAndSettle("ALTER TABLE meter DROP SCRIPT s");
          lines.push({ language, mode: mode ? "series" : "rows", samples: fleet.samples, ms });
        }
        return lines;
      });
      console.table(timed);
      if (!python) return skipped("Python", "HEADRACE_PYTHON is not set");
      const measure: Measure = {
        name: "a Python script in series mode",
        server: "warm",
        unit: "ms",
        headrace: timed.at(-1)?.ms ?? NaN,
        against: { name: "pandas alone", value: pandasAloneMs(python, fleet) },
        goal: { atMost: 2 },
      };
      return [measure];
    }),
};
