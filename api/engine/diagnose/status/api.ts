// What the API can ask about the state of streams.
import type { Variable } from "../../../language/definitions.ts";
import type { Range } from "../../../time/ranges.ts";
import type { Cause } from "../../model/faults.ts";
import type { DerivationState, DerivationStatus, Stream } from "../../model/nouns.ts";

export interface StreamSummary {
  count: number;
  /** The times of the first and last samples. */
  head: number | null;
  tail: number | null;
  modifiedAt: number | null;
}

/** A part of a list that belongs to a stream. */
export interface SliceRequest {
  stream: Stream;
  skip: number;
  first: number;
}

export interface TargetsRequest extends SliceRequest {
  variable: Variable;
  /** Only the targets that are members at some time in it. */
  range?: Range;
}

export interface ResolvedTarget {
  stream: Stream;
  spans: Range[];
}

export interface Resolution {
  /** Of all the targets, not only of those that were asked for. */
  count: number;
  targets: ResolvedTarget[];
}

export interface Blocker {
  stream: Stream;
  message: string;
}

export type NoticeCause = Cause | "failed" | "stray";

export interface Notice {
  stream: Stream;
  cause: NoticeCause;
  message: string;
  count: number;
  from: number | null;
  to: number | null;
}

/** A place in a list across the fleet: a column's id, a component's key and, for a notice, its cause's position. */
export type Place = readonly number[];

export interface Placed<Item> {
  place: Place;
  item: Item;
}

export interface FleetRequest {
  template: string | null;
  after: Place;
  first: number;
}

/** All but `summaries`, `precedents`, `dependents` and those of notices are for derived streams only. */
export interface Diagnosis {
  summaries(streams: readonly Stream[]): Promise<StreamSummary[]>;
  precedents(requests: readonly SliceRequest[]): Promise<Stream[][]>;
  dependents(requests: readonly SliceRequest[]): Promise<Stream[][]>;
  derivationStatuses(streams: readonly Stream[]): Promise<DerivationStatus[]>;
  targets(requests: readonly TargetsRequest[]): Promise<Resolution[]>;
  /** Why each variable's path leads nowhere, or null. */
  unresolved(requests: readonly { stream: Stream; variable: Variable }[]): Promise<(string | null)[]>;
  blockers(streams: readonly Stream[]): Promise<(Blocker | null)[]>;
  notices(streams: readonly Stream[]): Promise<Notice[][]>;
  listNotices(request: FleetRequest, cause?: NoticeCause | null): Promise<Placed<Notice>[]>;
  /** How many streams have a notice, for each cause that has any. */
  countNotices(template: string | null): Promise<{ cause: NoticeCause; count: number }[]>;
  listInState(state: DerivationState, request: FleetRequest): Promise<Placed<Stream>[]>;
  /** Whether any change or stale range waits, so that states and notices may be about to change. */
  hasQueuedWork(): Promise<boolean>;
  countStates(template: string | null): Promise<{ state: DerivationState; count: number }[]>;
}
