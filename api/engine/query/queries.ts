import { READING } from "../../../db/connection/openings.ts";
import type { Folder } from "../../../db/queries/components.ts";
import type { Taken } from "../model/allowance.ts";
import type { Transact } from "../model/context.ts";
import type { Component, ComponentSearch, SamplePage, Stream } from "../model/nouns.ts";
import { type DownsampleRequest, downsample } from "./downsample.ts";
import { type LatestSample, latestSamples } from "./latest.ts";
import { type LinkSpan, type LinkSpansRequest, linkSpans } from "./links.ts";
import { countComponents, type FoldersRequest, listFolders } from "./listing.ts";
import { type Rank, type RankingRequest, rankComponents } from "./ranking.ts";
import { type RollupRequest, readRollups } from "./rollup.ts";

export type { Folder };

export interface Queries {
  latestSamples(streams: readonly Stream[], taken?: Taken): Promise<(LatestSample | null)[]>;
  readRollups(requests: readonly RollupRequest[]): Promise<(SamplePage | Error)[]>;
  downsample(requests: readonly DownsampleRequest[]): Promise<(SamplePage | Error)[]>;
  linkSpans(requests: readonly LinkSpansRequest[]): Promise<(LinkSpan[] | Error)[]>;
  countComponents(search: ComponentSearch): Promise<number>;
  listFolders(request: FoldersRequest): Promise<Folder[]>;
  rankComponents(request: RankingRequest): Promise<{ rank: Rank; component: Component }[]>;
}

export const queriesOn = (transact: Transact): Queries => ({
  latestSamples: (streams, taken) => transact(READING, (context) => latestSamples(context, streams, taken)),
  readRollups: (requests) => transact(READING, (context) => readRollups(context, requests)),
  downsample: (requests) => transact(READING, (context) => downsample(context, requests)),
  linkSpans: (requests) => transact(READING, (context) => linkSpans(context, requests)),
  countComponents: (search) => transact(READING, (context) => countComponents(context, search)),
  listFolders: (request) => transact(READING, (context) => listFolders(context, request)),
  rankComponents: (request) => transact(READING, (context) => rankComponents(context, request)),
});
