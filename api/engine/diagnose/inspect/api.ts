import type { Printed } from "../../../scripts/protocol.ts";
import type { Range } from "../../../time/ranges.ts";
import type { Taken } from "../../model/allowance.ts";
import type { Component, ReferenceLoad, SamplesRequest, Stream } from "../../model/nouns.ts";
import type { Verified } from "../verify/findings.ts";

/** Rows as columns of equal length. Null is a gap. */
export interface DrillPage {
  times: number[];
  result: unknown[];
  variables: { name: string; values: unknown[] }[];
  next: number | null;
}

export interface ExplainedLink extends Range {
  stream: Stream;
  target: Component;
}

export interface ExplainedMember {
  stream: Stream;
  value: unknown;
  /** Linked at some time in the window, but not at the row. */
  former: boolean;
  /** False for a former member that the `FAN` leaves out. */
  counted: boolean;
  filledFrom: { sample: number | null; window: Range | null } | null;
  links: ExplainedLink[];
  /** What was shared by time, and what the rules for counters made of its readings. */
  notes: string[];
  gap: string | null;
}

export interface ExplainedVariable {
  name: string;
  window: Range | null;
  value: unknown;
  defaulted: boolean;
  members: ExplainedMember[];
  memberCount: number;
  gap: string | null;
}

export interface ExplainedLookup {
  map: string;
  key: string;
  at: number;
  value: unknown;
  load: ReferenceLoad | null;
}

export interface ExplainedPart {
  text: string;
  value: unknown;
  fault: boolean;
}

export interface Explanation {
  /** Null when there is no such row. */
  time: number | null;
  end: number | null;
  value: unknown;
  gap: string | null;
  variables: ExplainedVariable[];
  lookups: ExplainedLookup[];
  parts: ExplainedPart[];
}

export interface PreviewRequest {
  sql: string;
  template: string;
  stream: string;
  components: readonly string[];
  range: Range;
  first: number;
  taken?: Taken;
}

export interface Preview {
  component: Component;
  rows: DrillPage;
  /** One for each row. */
  stored: unknown[];
  changed: number;
  added: number;
  removed: number;
  printed: Printed[];
  warnings: string[];
  /** Why its script failed. It then has no rows. */
  error: string | null;
}

/** Each evaluates rows as the deriver would now, and stores nothing. */
export interface Inspection {
  drillInto(request: SamplesRequest): Promise<DrillPage>;
  /** Lists at most `members` for each variable. */
  explain(stream: Stream, at: number, members: number, taken?: Taken): Promise<Explanation>;
  preview(request: PreviewRequest): Promise<Preview[]>;
  /** Checks every stream, or those of one template. It works only while it is being read. */
  verify(template: string | null): AsyncIterable<Verified>;
}
