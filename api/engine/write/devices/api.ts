import type { RefusedMessages } from "../../../../db/queries/devices.ts";
import type { SeriesInput } from "../../model/nouns.ts";

export type { RefusedMessages };

/** What a device says of one stream. */
export interface Readings {
  /** Null to find the component by its id alone. */
  template: string | null;
  component: string;
  stream: string;
  /** One for each value. A null or a missing list stands for the time of arrival. */
  times: readonly unknown[] | null;
  values: readonly unknown[];
  /** The values came from a URL, a topic or a bare payload, so JSON in them is still unparsed. */
  isText: boolean;
}

export interface Devices {
  /**
   * One message as series for the write path, in the order given; a series of nulls comes back empty. Calls resolve in
   * the order in which they were made, so callers that then write at once keep that order.
   */
  seriesOfReadings(message: readonly Readings[]): Promise<SeriesInput[]>;
  /** Resolves once the refusal is stored. */
  recordRefusal(source: string, refusal: Pick<RefusedMessages, "code" | "message">): Promise<void>;
  /** The latest first. */
  listRefusals(first: number): Promise<RefusedMessages[]>;
  /** Gives the number of causes that it forgot. */
  clearRefusals(): Promise<number>;
}
