import type { ComponentRow } from "../../../../db/queries/components.ts";
import type { Column } from "../../../language/definitions.ts";
import { pathOf } from "../../model/names.ts";

export interface Finding {
  /** Only `SKIPPED` says nothing against the stream. */
  kind: "DIFFERENT" | "DAMAGED" | "UNDERIVABLE" | "SKIPPED";
  stream: string;
  /** From the first time concerned to just after the last. Null for the whole stream. */
  range: { from: number; to: number } | null;
  message: string;
}

/** What one transaction got through. */
export interface Verified {
  chunks: number;
  /** Derived streams that were compared to their end. */
  streams: number;
  findings: Finding[];
}

/** Some work on the streams of one column. It changes no task, since its transaction may begin again. */
export interface Step<Task> {
  verified: Verified;
  /** The tasks that are unfinished, as far as they have come. */
  rest: Task[];
}

export const nothingVerified = (): Verified => ({ chunks: 0, streams: 0, findings: [] });

export const streamName = ({ template, name }: Column, { id }: ComponentRow): string =>
  pathOf({ template: template.name, component: id, stream: name });
