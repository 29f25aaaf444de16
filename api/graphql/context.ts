import DataLoader from "dataloader";
import type { Engine, SamplesRequest, Stream, StreamRef } from "../engine/api.ts";
import type { Column } from "../language/definitions.ts";

/** Made for each request. The loaders turn many fields into one call of the engine; they cache nothing. */
export function createContext(engine: Engine) {
  const batching = { cache: false };
  return {
    engine,
    streams: new DataLoader((refs: readonly StreamRef[]) => engine.findStreams(refs), batching),
    samples: new DataLoader((requests: readonly SamplesRequest[]) => engine.readSamples(requests), batching),
    latest: new DataLoader((streams: readonly Stream[]) => engine.latestSamples(streams), batching),
    backlogs: new DataLoader((columns: readonly Column[]) => engine.backlogs(columns), batching),
    derivations: new DataLoader((streams: readonly Stream[]) => engine.derivationStatuses(streams), batching),
  };
}

export type Context = ReturnType<typeof createContext>;
