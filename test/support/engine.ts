import { pino } from "pino";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import type { EngineOptions } from "../../api/engine/model/context.ts";
import type { Stream } from "../../api/engine/model/nouns.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import type { Database } from "../../db/connection/database.ts";
import { freshDatabase } from "./database.ts";
import { sharedRunners } from "./runners.ts";
import { refOf } from "./server.ts";

export const HOUR = 3_600_000;
export const NOW = Date.UTC(2026, 0, 1, 10, 20);

export const series = (path: string, times: number[], values: unknown[]) => ({ ref: refOf(path), times, values });

/** One database for a file's tests, which keep apart by the names of their tables. Gives the way to open an engine on it. */
export function enginesOnOneDatabase() {
  let database: Database;
  let drop: () => Promise<void>;
  beforeAll(async () => {
    ({ database, drop } = await freshDatabase());
  });
  afterAll(() => drop());
  const borrowRunner = sharedRunners();

  return async (ddl: string, options: Partial<EngineOptions> = {}) => {
    const engine = await openEngine(
      database,
      { clock: () => NOW, log: pino({ level: "silent" }), ...options },
      borrowRunner(options.python ?? null),
    );
    onTestFinished(() => engine.close());
    if (ddl) await engine.applyDdl(ddl);
    const find = async (path: string) => (await engine.findStreams([refOf(path)]))[0] as Stream;
    const settle = async (timeoutMs = 60_000) => expect(await engine.settle(timeoutMs), "settled").toBe(true);
    async function page(path: string, range = ALL_TIME, first = 1_000_000) {
      const [result] = await engine.readSamples([{ stream: await find(path), range, first }]);
      if (!result || result instanceof Error) throw result;
      return result;
    }
    /** As [time, value]. */
    async function read(path: string, range = ALL_TIME) {
      const { times, values } = await page(path, range);
      return times.map((time, i) => [time, values[i]]);
    }
    return {
      engine,
      database,
      find,
      settle,
      page,
      read,
      settled: (path: string) => settle().then(() => read(path)),
      write: (path: string, times: number[], values: unknown[]) => engine.writeSamples([series(path, times, values)]),
      remove: (path: string, range = ALL_TIME) => engine.deleteSamples(refOf(path), range),
      status: async (path: string) => (await engine.derivationStatuses([await find(path)]))[0],
    };
  };
}

export const refused = (call: Promise<unknown>, code: string) => expect(call).rejects.toMatchObject({ code });
