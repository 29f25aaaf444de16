import type { Catalog, Column, Template } from "../language/definitions.ts";
import type { Range } from "../time/ranges.ts";

export interface StreamRef {
  template: string;
  component: string;
  stream: string;
}

export interface SeriesInput {
  ref: StreamRef;
  /** Epoch milliseconds, in any order. */
  times?: readonly number[] | null;
  start?: number | null;
  values: readonly unknown[];
}

export interface Component {
  /** The number by which storage knows it. Never reused. */
  key: number;
  template: Template;
  id: string;
  uuid: string;
  /** Its own zone, else its template's, else UTC. */
  zone: string;
}

export interface Stream {
  component: Component;
  column: Column;
}

export interface SamplesRequest {
  stream: Stream;
  range: Range;
  first: number;
}

export interface SamplePage {
  times: number[];
  values: unknown[];
  next: number | null;
}

export type DerivationState = "UP_TO_DATE" | "PENDING" | "WAITING" | "FAILED" | "THROTTLED";

export interface DerivationStatus {
  state: DerivationState;
  calculatedUpTo: number | null;
  /** Why it is `FAILED`. */
  error: string | null;
}

/** All that the API can ask for. Look-ups take and give lists in the same order, so that they can be batched. */
export interface Engine {
  catalog(): Promise<Catalog>;
  /** Gives the number of statements. */
  applyDdl(sql: string): Promise<number>;
  /** Gives the number that did not exist before. */
  createComponents(template: string, ids: readonly string[]): Promise<number>;
  /** Gives the number that existed. */
  deleteComponents(template: string, ids: readonly string[]): Promise<number>;
  /** In the order of their keys, from the one after the key `after`. */
  listComponents(page: { template: string | null; after: number | null; first: number }): Promise<Component[]>;
  /** Null for a stream whose template, column or component does not exist. */
  findStreams(refs: readonly StreamRef[]): Promise<(Stream | null)[]>;
  /** Gives the number of samples in the write. */
  writeSamples(series: readonly SeriesInput[]): Promise<number>;
  /** Gives the number of samples removed. */
  deleteSamples(ref: StreamRef, range: Range): Promise<number>;
  readSamples(requests: readonly SamplesRequest[]): Promise<(SamplePage | Error)[]>;
  /** For derived streams only. */
  derivationStatuses(streams: readonly Stream[]): Promise<DerivationStatus[]>;
  /** Whether all that earlier calls made stale was derived, or failed, within the time. */
  settle(timeoutMs: number): Promise<boolean>;
  /** Ends its background work. The database stays open. */
  close(): Promise<void>;
}
