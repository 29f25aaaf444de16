import { setImmediate } from "node:timers/promises";
import DataLoader from "dataloader";
import { countRefusals, deleteRefusals, latestRefusals } from "../../../../db/queries/devices.ts";
import { withoutKeys } from "../../../keys/redact.ts";
import { MAX_REFUSAL_CAUSES, MAX_REFUSAL_TEXT } from "../../../limits.ts";
import type { Context } from "../../model/context.ts";
import type { SeriesInput } from "../../model/nouns.ts";
import type { Writer } from "../writer.ts";
import type { Devices, RefusedMessages } from "./api.ts";
import { type Arrival, seriesOfArrivals } from "./series.ts";

/** Postgres text holds neither NUL nor half of a surrogate pair. */
const storable = (text: string) =>
  withoutKeys(text)
    .slice(0, MAX_REFUSAL_TEXT)
    .replace(/[\0\p{Cs}]/gu, "\uFFFD");

/** One batch at a time, each after the writes before it: it then finds the components that they created. */
function inBatches<In, Out>(writer: Writer, work: (batch: readonly In[]) => Promise<(Out | Error)[]>) {
  let previous: Promise<unknown> = Promise.resolve();
  return new DataLoader<In, Out>(
    (batch) => {
      const results = work(batch);
      previous = results.catch(() => {});
      return results;
    },
    {
      cache: false,
      batchScheduleFn: (dispatch) =>
        previous
          .then(() => setImmediate())
          .then(writer.idle)
          .then(dispatch),
    },
  );
}

export function devicesOn(
  read: <T>(work: (context: Context) => Promise<T>) => Promise<T>,
  writer: Writer,
  clock: () => number,
): Devices {
  const series = inBatches<Arrival, SeriesInput[]>(writer, (batch) =>
    read((context) => seriesOfArrivals(context, batch)),
  );
  const refusals = inBatches(writer, async (batch: readonly Pick<RefusedMessages, "source" | "code" | "message">[]) => {
    await writer.inTurn(({ tx, now }) => countRefusals(tx, batch, now, MAX_REFUSAL_CAUSES));
    return batch.map(() => undefined);
  });
  return {
    seriesOfReadings: (message) => series.load({ message, at: clock() }),
    recordRefusal: (source, { code, message }) =>
      refusals.load({ source: storable(source), code, message: storable(message) }),
    listRefusals: (first) => read(({ tx }) => latestRefusals(tx, first)),
    clearRefusals: () => writer.inTurn(({ tx }) => deleteRefusals(tx)),
  };
}
