import type { ZoneRecord } from "../../../db/zones.ts";
import type { Stream } from "../api.ts";
import type { Context } from "../context.ts";
import { type DisplacedSamples, displacedSamples } from "./displaced.ts";

export type { ZoneRecord };

export interface Zones {
  /** The rules that the data is stored under. */
  zoneRecords(): Promise<ZoneRecord[]>;
  displacedSamples(streams: readonly Stream[]): Promise<DisplacedSamples[]>;
}

export const zonesOn = (read: <T>(work: (context: Context) => Promise<T>) => Promise<T>): Zones => ({
  zoneRecords: () => read(async ({ zones }) => [...zones.values()]),
  displacedSamples: (streams) => read((context) => displacedSamples(context, streams)),
});
