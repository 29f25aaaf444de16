import type { Column, Template } from "../../language/definitions.ts";
import type { ValueType } from "../../language/value-types.ts";
import type { Range } from "../../time/ranges.ts";
import type { Taken } from "./allowance.ts";
import type { UpdateFilter } from "./update.ts";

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
  /** A null leaves the stored sample as it is. */
  skipNulls?: boolean | null;
  values: readonly unknown[];
  /** Set for a device's series. Its times may then lie inside intervals, and NaN among them stands for this one. */
  arrivedAt?: number;
}

/** `components` and `times` have an entry for each row, or one for all. A null value is skipped. */
export interface RowsInput {
  template: string;
  components: readonly string[];
  times: readonly number[];
  columns: readonly { stream: string; values: readonly unknown[] }[];
}

export interface WriteOptions {
  /** How long to wait for the write's dependents, at any depth, to have had their run. */
  waitMs?: number | null;
  /** Whether the caller gave a time of a series, or its `start`, as a date. Rows count as one series. By default they are all numbers. */
  isSpelled?: (series: number, index: number) => boolean;
  /** Told, before the memory is taken, that rows need so many series in all. It may refuse the write. */
  makeRoom?: (series: number) => void;
}

/** The amounts that were lost because SNAP or the time of arrival put another value into their interval. */
export interface Overwritten {
  count: number;
  /** Names the first of them, and the remedy. */
  warning: string;
}

export interface WriteResult {
  /** The samples in the write. */
  count: number;
  overwritten?: Overwritten;
  /** Only with `waitMs`: false if that time ran out. */
  settled?: boolean;
}

export interface Component {
  /** The number by which storage knows it. Never reused. */
  key: number;
  template: Template;
  id: string;
  uuid: string;
  name: string;
  folder: string;
  /** Its own zone, else its template's, else UTC. */
  zone: string;
}

export interface ComponentSearch {
  template: string | null;
  /** Only those in or under it. */
  folder?: string | null;
  hasOwnZone?: boolean | null;
  /** Part of the name or the id, in any case. */
  name?: string | null;
  /** Only those whose link names that component at that time, by default the clock's. */
  linkedTo?: { template: string; component: string; link: string; at?: number | null } | null;
}

export interface ComponentsRequest extends ComponentSearch {
  skip?: number;
  after: number | null;
  first: number;
}

/** What is left out stays as it is, and null restores the default. */
export interface ComponentUpdate {
  id: string;
  name?: string | null;
  folder?: string | null;
  zone?: string | null;
}

export interface ComponentCopy {
  template: string;
  id: string;
  newId: string;
  /** By default, the original's. */
  folder?: string | null;
  /** Links and points are copied either way. */
  withSamples: boolean;
}

export interface FolderCopy {
  folder: string;
  newFolder: string;
  /** Those that it leaves out take the prefix and the suffix. */
  newIds: readonly { template: string; id: string; newId: string }[];
  idPrefix: string;
  idSuffix: string;
  withSamples: boolean;
}

export interface Stream {
  component: Component;
  column: Column;
}

export interface SamplesRequest {
  stream: Stream;
  range: Range;
  first: number;
  /** Cuts the range to its last so many. */
  last?: number | null;
  /** Shared by the reads of one request. */
  taken?: Taken;
}

export interface SamplePage {
  times: number[];
  values: unknown[];
  next: number | null;
}

export interface TypeWindow extends Range {
  type: ValueType;
}

export interface ReferenceLoad {
  /** Greater for each load that is made. */
  id: number;
  map: string;
  effectiveAt: number;
  count: number;
  loadedAt: number;
}

export interface ReferenceMaps {
  /** Gives the number of entries, as deleting does. */
  loadReference(map: string, effectiveAt: number, entries: unknown): Promise<number>;
  deleteReference(map: string, effectiveAt: number): Promise<number>;
  /** In the order of their ids, from the one after the id `after`. */
  listReferenceLoads(page: { map: string | null; after: number | null; first: number }): Promise<ReferenceLoad[]>;
  /** Null before the map's first load. A null time is the clock's. */
  lookUpReference(map: string, keys: readonly string[], at: number | null, taken?: Taken): Promise<unknown[] | null>;
}

export interface RederiveRequest {
  template: string;
  stream: string;
  /** Null for every component of the template. */
  components: readonly string[] | null;
  range: Range;
}

export interface ColumnBacklog {
  streams: number;
  /** How many of them have work queued. */
  queued: number;
  /** The earliest time that any has yet to derive; null if none is queued or none has begun. */
  from: number | null;
}

export type DerivationState = "UP_TO_DATE" | "PENDING" | "WAITING" | "FAILED" | "THROTTLED";

export interface DerivationStatus {
  state: DerivationState;
  calculatedUpTo: number | null;
  /** Why it is `FAILED`. */
  error: string | null;
  /** Stale ranges that no run has derived yet. */
  changesWaiting: number;
  /** When its schedule or throttling next lets it run. */
  heldUntil: number | null;
  lastRun: { at: number; durationMs: number; rows: number } | null;
}

export interface StreamEvent {
  stream: Stream;
  /** Null if only the state changed. */
  range: Range | null;
  cursor: string;
}

/** An error is its last item. The caller must read it to its end, or call `return`. */
export type Subscription = AsyncIterableIterator<StreamEvent | Error>;

export interface Subscriptions {
  /** Once it resolves, no later commit is missed. */
  subscribe(filter: UpdateFilter, after: string | null): Promise<Subscription>;
  updatesCursor(): Promise<string>;
  endSubscriptions(): void;
}
