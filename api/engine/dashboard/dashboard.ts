import type { Folder } from "../../../db/components.ts";
import { READING } from "../../../db/openings.ts";
import type { Taken } from "../allowance.ts";
import type { Component, ComponentSearch, SamplePage, Stream } from "../api.ts";
import type { Transact } from "../context.ts";
import { type DownsampleRequest, downsample } from "./downsample.ts";
import { type LatestSample, latestSamples } from "./latest.ts";
import { type LinkSpan, type LinkSpansRequest, linkSpans } from "./links.ts";
import { countComponents, type FoldersRequest, listFolders } from "./listing.ts";
import { type Rank, type RankingRequest, rankComponents } from "./ranking.ts";
import { type RollupRequest, readRollups } from "./rollup.ts";

export type { Folder };

export interface Dashboard {
  latestSamples(streams: readonly Stream[], taken?: Taken): Promise<(LatestSample | null)[]>;
  readRollups(requests: readonly RollupRequest[]): Promise<(SamplePage | Error)[]>;
  downsample(requests: readonly DownsampleRequest[]): Promise<(SamplePage | Error)[]>;
  linkSpans(requests: readonly LinkSpansRequest[]): Promise<(LinkSpan[] | Error)[]>;
  countComponents(search: ComponentSearch): Promise<number>;
  listFolders(request: FoldersRequest): Promise<Folder[]>;
  rankComponents(request: RankingRequest): Promise<{ rank: Rank; component: Component }[]>;
}

export const dashboardOn = (transact: Transact): Dashboard => ({
  latestSamples: (streams, taken) => transact(READING, (context) => latestSamples(context, streams, taken)),
  readRollups: (requests) => transact(READING, (context) => readRollups(context, requests)),
  downsample: (requests) => transact(READING, (context) => downsample(context, requests)),
  linkSpans: (requests) => transact(READING, (context) => linkSpans(context, requests)),
  countComponents: (search) => transact(READING, (context) => countComponents(context, search)),
  listFolders: (request) => transact(READING, (context) => listFolders(context, request)),
  rankComponents: (request) => transact(READING, (context) => rankComponents(context, request)),
});
