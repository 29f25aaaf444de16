import type { Engine, SeriesInput } from "../../engine/api.ts";

/** A stream that had only nulls is left out, so that it creates no component. */
export async function storeSeries(
  engine: Engine,
  series: readonly SeriesInput[],
  waitMs: number | null,
): Promise<{ count: number; settled?: boolean }> {
  const filled = series.filter(({ values }) => values.length > 0);
  return waitMs === null ? { count: await engine.writeSamples(filled) } : engine.writeSamplesAndWait(filled, waitMs);
}
