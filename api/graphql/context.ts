import DataLoader from "dataloader";
import type { Engine } from "../engine/api.ts";
import type { SamplesRequest, Stream, StreamRef } from "../engine/model/nouns.ts";
import type { DownsampleRequest } from "../engine/query/downsample.ts";
import type { LinkSpansRequest } from "../engine/query/links.ts";
import type { RollupRequest } from "../engine/query/rollup.ts";
import type { Caller } from "../keys/gate.ts";
import type { KeyStore } from "../keys/store.ts";
import type { Column } from "../language/definitions.ts";
import { Hold } from "../memory.ts";
import type { RawVariables } from "./spelled-times.ts";

/** Made for each batch, as most requests need one or none. */
function batched<Key, Value>(loadMany: DataLoader.BatchLoadFn<Key, Value>) {
  let loader: DataLoader<Key, Value> | undefined;
  function loadBatch(keys: readonly Key[]) {
    // A loader refers to its last batch's values, which a subscription would then hold until its next event.
    loader = undefined;
    return loadMany(keys);
  }
  return {
    load(key: Key): Promise<Value> {
      loader ??= new DataLoader(loadBatch, { cache: false });
      return loader.load(key);
    },
  };
}

/** What a request has used of its limits. */
export const nothingSpent = () => ({ cost: 0, samples: 0, text: 0, bytes: 0, errors: 0 });

/** Made for each request. The loaders turn many fields into one call of the engine; they cache nothing. */
export function createContext(
  engine: Engine,
  keys: KeyStore,
  caller: Caller,
  variables?: RawVariables,
  hold = new Hold(),
) {
  const spent = { ...nothingSpent(), hold };
  return {
    engine,
    rawVariables: variables,
    spent,
    keys,
    caller,
    streams: batched((refs: readonly StreamRef[]) => engine.findStreams(refs)),
    samples: batched((requests: readonly SamplesRequest[]) => engine.readSamples(requests)),
    rollups: batched((requests: readonly RollupRequest[]) => engine.readRollups(requests)),
    downsamples: batched((requests: readonly DownsampleRequest[]) => engine.downsample(requests)),
    linkSpans: batched((requests: readonly LinkSpansRequest[]) => engine.linkSpans(requests)),
    latest: batched((streams: readonly Stream[]) => engine.latestSamples(streams, spent)),
    backlogs: batched((columns: readonly Column[]) => engine.backlogs(columns)),
    displaced: batched(engine.displacedSamples),
    summaries: batched(engine.summaries),
    precedents: batched(engine.precedents),
    dependents: batched(engine.dependents),
    targets: batched(engine.targets),
    unresolved: batched(engine.unresolved),
    blockers: batched(engine.blockers),
    notices: batched(engine.notices),
    derivations: batched((streams: readonly Stream[]) => engine.derivationStatuses(streams)),
  };
}

export type Context = ReturnType<typeof createContext>;
