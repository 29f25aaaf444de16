import { expect, test, vi } from "vitest";
import { evaluateSeries } from "../../api/engine/evaluate/scripts/series-mode.ts";
import { enginesOnOneDatabase, series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";

vi.mock("../../api/engine/evaluate/scripts/series-mode.ts", { spy: true });

const open = enginesOnOneDatabase();

test("streams that wait for a worker are not read meanwhile", async () => {
  const { engine } = await open(`CREATE TABLE t (v DOUBLE,
    SCRIPT s LANGUAGE js SERIES OUTPUTS (y DOUBLE) DEPENDS ON (x FROM v) AS $$ while (true) {} $$)`);
  await engine.writeSamples(listOf(50, (i) => series(`t/c${i}/v`, [0], [1])));
  const read = () => new Set(vi.mocked(evaluateSeries).mock.calls.map(([, page]) => page.component.id));
  await expect.poll(() => read().size, { timeout: 60_000 }).toBeGreaterThan(0);
  expect(await engine.settle(1500)).toBe(false);
  expect(read().size).toBeLessThanOrEqual(4);
});
