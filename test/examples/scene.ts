// An example's definitions with no data, and the means to write and expect samples whose times are text.
import { readFileSync } from "node:fs";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { changes, refOf } from "../../examples/example.ts";
import { freshDatabase } from "../support/database.ts";

/** A time is in UTC and, unless it has a year, in 2025: `02-10`, `02-10T12:30`, `2028-01-01`. */
type Samples = Record<string, unknown>;

function inFull(time: string): string {
  const dated = /^\d{4}/.test(time) ? time : `2025-${time}`;
  return dated.includes("T") ? `${dated}Z` : dated;
}

const seriesOf = (path: string, samples: Samples) =>
  changes(path, Object.fromEntries(Object.entries(samples).map(([time, value]) => [inFull(time), value])));

export async function sceneOf(example: string, now: string) {
  const { database, drop } = await freshDatabase();
  const engine = await openEngine(database, { clock: () => Date.parse(inFull(now)), log: pino({ level: "silent" }) });
  onTestFinished(() => engine.close().then(drop));
  await engine.applyDdl(readFileSync(new URL(`../../examples/${example}.sql`, import.meta.url), "utf8"));
  const settle = async () => expect(await engine.settle(60_000), "settled").toBe(true);
  return {
    engine,
    write: (streams: Record<string, Samples>) =>
      engine.writeSamples(Object.entries(streams).map(([path, samples]) => seriesOf(path, samples))),
    /** Each stream holds just these samples. */
    async expectSamples(streams: Record<string, Record<string, number>>) {
      await settle();
      for (const [path, samples] of Object.entries(streams)) {
        const [stream] = await engine.findStreams([refOf(path)]);
        const [{ times, values }] = await engine.readSamples([{ stream, range: ALL_TIME, first: 1000 }]);
        const stamped = (at: number[], each: unknown[]) => at.map((time, i) => [new Date(time).toISOString(), each[i]]);
        const expected = seriesOf(path, samples);
        const near = Object.values(samples).map((value) => expect.closeTo(value, 9));
        expect(stamped(times, values), path).toEqual(stamped(expected.times, near));
      }
    },
    /** As `stream cause`. */
    async notices() {
      await settle();
      const found = await engine.listNotices({ template: null, after: [0, 0, 0], first: 100 });
      return found.map(({ item: { stream, cause } }) => `${stream.component.id}/${stream.column.name} ${cause}`);
    },
  };
}
