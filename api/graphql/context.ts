import DataLoader from "dataloader";
import type { Engine, SamplesRequest, Stream, StreamRef } from "../engine/api.ts";
import type { DownsampleRequest } from "../engine/dashboard/downsample.ts";
import type { LinkSpansRequest } from "../engine/dashboard/links.ts";
import type { RollupRequest } from "../engine/dashboard/rollup.ts";
import type { Column } from "../language/definitions.ts";

/** Made for each request. The loaders turn many fields into one call of the engine; they cache nothing. */
export function createContext(engine: Engine) {
  const batching = { cache: false };
  return {
    engine,
    streams: new DataLoader((refs: readonly StreamRef[]) => engine.findStreams(refs), batching),
    samples: new DataLoader((requests: readonly SamplesRequest[]) => engine.readSamples(requests), batching),
    rollups: new DataLoader((requests: readonly RollupRequest[]) => engine.readRollups(requests), batching),
    downsamples: new DataLoader((requests: readonly DownsampleRequest[]) => engine.downsample(requests), batching),
    linkSpans: new DataLoader((requests: readonly LinkSpansRequest[]) => engine.linkSpans(requests), batching),
    latest: new DataLoader((streams: readonly Stream[]) => engine.latestSamples(streams), batching),
    backlogs: new DataLoader((columns: readonly Column[]) => engine.backlogs(columns), batching),
    summaries: new DataLoader(engine.summaries, batching),
    precedents: new DataLoader(engine.precedents, batching),
    dependents: new DataLoader(engine.dependents, batching),
    targets: new DataLoader(engine.targets, batching),
    unresolved: new DataLoader(engine.unresolved, batching),
    blockers: new DataLoader(engine.blockers, batching),
    notices: new DataLoader(engine.notices, batching),
    derivations: new DataLoader((streams: readonly Stream[]) => engine.derivationStatuses(streams), batching),
  };
}

export type Context = ReturnType<typeof createContext>;
