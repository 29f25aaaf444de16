import type { Engine } from "../../engine/api.ts";
import type { SeriesInput, WriteResult } from "../../engine/model/nouns.ts";

/** Stores a message, and records under its source any amounts that it overwrote: few devices show anyone the answer. */
export async function storeSeries(
  engine: Engine,
  source: () => string,
  series: readonly SeriesInput[],
  waitMs: number | null = null,
): Promise<WriteResult> {
  // A stream that had only nulls is left out, so that it creates no component.
  const filled = series.filter(({ values }) => values.length > 0);
  const written = await engine.writeSamples(filled, { waitMs });
  if (written.overwritten) {
    await engine.recordRefusal(source(), { code: "OVERWRITTEN", message: written.overwritten.warning });
  }
  return written;
}
