import { countOwnZones, type ZoneRecord } from "../../../db/queries/zones.ts";
import { zoneFlaw } from "../../language/check/zones.ts";
import type { Objection } from "../../language/definitions.ts";
import type { Context } from "../model/context.ts";
import type { Stream } from "../model/nouns.ts";
import { type DisplacedSamples, displacedSamples } from "../zones/displaced.ts";

export type { ZoneRecord };

export interface Zones {
  /** The rules that the data is stored under. */
  zoneRecords(): Promise<ZoneRecord[]>;
  /** To zones that components have for themselves and could not be given now: one for each template and zone. */
  ownZoneObjections(): Promise<Objection[]>;
  displacedSamples(streams: readonly Stream[]): Promise<DisplacedSamples[]>;
}

async function ownZoneObjections({ tx, catalog }: Context): Promise<Objection[]> {
  const names = new Map([...catalog.templates.values()].map(({ id, name }) => [id, name]));
  return (await countOwnZones(tx)).flatMap(({ template, zone, count, firstId }) => {
    const message = zoneFlaw(zone);
    const subject = `${names.get(template)}/${firstId}${count > 1 ? ` and ${count - 1} more` : ""}`;
    return message ? [{ subject, message, offset: null }] : [];
  });
}

export function zonesOn(read: <T>(work: (context: Context) => Promise<T>) => Promise<T>): Zones {
  // No change brings such a zone in, so the components need not be scanned again once they are found free of them.
  let areZonesSound = false;
  return {
    zoneRecords: () => read(async ({ zones }) => [...zones.values()]),
    async ownZoneObjections() {
      if (areZonesSound) return [];
      return read(async (context) => {
        const objections = await ownZoneObjections(context);
        // A backup may still be restored into an empty database.
        areZonesSound = objections.length === 0 && context.catalog.templates.size > 0;
        return objections;
      });
    },
    displacedSamples: (streams) => read((context) => displacedSamples(context, streams)),
  };
}
