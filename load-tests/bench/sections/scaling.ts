// One sample from its write until all three jobs are settled: on the fleet, a tenth of its history, and a tenth of it.
import type { Client } from "../client.ts";
import { type Fleet, type FleetOptions, generateFleet, HOUR_MS, type Meter } from "../fleet.ts";
import { addJobs, JOBS } from "../jobs.ts";
import { loadHeadrace } from "../load-headrace.ts";
import { type Measure, median, timeMs } from "../measures.ts";
import type { Bench, Section } from "../section.ts";
import { withServer } from "../server.ts";
import { spotCheck } from "../spot-check.ts";
import { withStorage } from "../storage.ts";

const UNTIMED_EDITS = 20;
const TIMED_EDITS = 50;

/** Writes the reading, and keeps it in the fleet for the check. */
function timeEdit(client: Client, fleet: Fleet, id: number, hour: number, value: number): Promise<number> {
  const meter = fleet.meters[id] as Meter;
  if (hour === meter.readings.length) meter.readings = Float64Array.from([...meter.readings, value]);
  else meter.readings[hour] = value;
  const ref = { template: "meter", component: String(id), stream: "kwh" };
  return timeMs(async () => {
    await client.write([{ ref, times: [fleet.start + hour * HOUR_MS], values: [value] }]);
    await client.settle();
  });
}

async function timeEdits(client: Client, fleet: Fleet) {
  const hours = (fleet.end - fleet.start) / HOUR_MS;
  // The check always covers customer 0 and its meters.
  const appendedTo = Math.max(
    0,
    fleet.meters.findIndex(({ owners }) => owners.at(-1)?.value === 0),
  );
  const [corrections, appends]: [number[], number[]] = [[], []];
  for (let i = 0; i < UNTIMED_EDITS + TIMED_EDITS; i++) {
    const value = (5000 + i) / 1000;
    corrections.push(await timeEdit(client, fleet, (i * 7919) % fleet.meters.length, (i * 104_729) % hours, value));
    appends.push(await timeEdit(client, fleet, appendedTo, hours + i, value));
  }
  return { correction: median(corrections.slice(UNTIMED_EDITS)), append: median(appends.slice(UNTIMED_EDITS)) };
}

/** A server of its own for each size, so that all have had the same edits. */
function editCosts(bench: Bench, sizes: FleetOptions) {
  const fleet = generateFleet(sizes);
  return withStorage(bench, async (storage) => {
    await loadHeadrace(storage, fleet);
    return withServer(storage, async (client) => {
      await addJobs(client, JOBS);
      const costs = await timeEdits(client, fleet);
      await spotCheck(client, fleet, JOBS);
      return costs;
    });
  });
}

const tenthOf = (size: number): number => Math.max(1, Math.floor(size / 10));

export const scaling: Section = {
  name: "scaling",
  async measure(bench) {
    const { sizes } = bench;
    const large = await editCosts(bench, sizes);
    const bases = [
      ["history", "days", { ...sizes, days: tenthOf(sizes.days) }],
      ["fleet", "meters", { ...sizes, meters: tenthOf(sizes.meters), customers: tenthOf(sizes.customers) }],
    ] as const;
    const measures: Measure[] = [];
    for (const [grown, size, base] of bases) {
      const small = await editCosts(bench, base);
      for (const edit of ["correction", "append"] as const) {
        measures.push({
          name: `one ${edit}, ${Math.round(sizes[size] / base[size])} times the ${grown}`,
          server: "warm",
          unit: "ms",
          headrace: large[edit],
          against: { name: `${base[size]} ${size}`, value: small[edit] },
          goal: { atMost: 1.5 },
        });
      }
    }
    return measures;
  },
};
