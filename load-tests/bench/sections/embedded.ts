// Each job from stored to stored on the embedded database, beside the same on Postgres.
import { dropJobs, JOBS, type Job, timeJob } from "../jobs.ts";
import { loadHeadrace } from "../load-headrace.ts";
import { type Measure, type Timings, warmMeasure } from "../measures.ts";
import { type Bench, type Section, skipped } from "../section.ts";
import { withServer } from "../server.ts";
import { spotCheck } from "../spot-check.ts";
import { type Storage, withStorage } from "../storage.ts";

const timeOn = (storage: Storage, job: Job, { fleet, runs }: Bench): Promise<Timings> =>
  withServer(storage, async (client) => {
    const timings = await timeJob(client, job, runs);
    await spotCheck(client, fleet(), [job]);
    await dropJobs(client, [job]);
    return timings;
  });

export const embedded: Section = {
  name: "embedded",
  async measure(bench) {
    if (!bench.postgresUrl) return skipped("embedded", "it needs DATABASE_URL");
    const { storage: postgres } = await bench.loaded();
    return withStorage({ postgresUrl: null, folder: bench.folder }, async (storage) => {
      await loadHeadrace(storage, bench.fleet());
      const measures: Measure[] = [];
      for (const job of JOBS) {
        const [ours, onPostgres] = [await timeOn(storage, job, bench), await timeOn(postgres, job, bench)];
        measures.push(warmMeasure(`${job.name}, embedded`, ours, "on Postgres", onPostgres, { atMost: 1.4 }));
      }
      return measures;
    });
  },
};
