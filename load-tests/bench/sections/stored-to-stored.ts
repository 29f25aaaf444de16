// From saving a column to its settled, durable result, beside the query that stores the same rows in DuckDB.
import { compareWithPeer } from "../compare.ts";
import { dropJobs, dropPeerJob, JOBS, type JobName, timeJob, timePeerJob } from "../jobs.ts";
import { warmMeasure } from "../measures.ts";
import type { Section } from "../section.ts";
import { withServer } from "../server.ts";

const TIMES_FASTER: Record<JobName, number> = { billing: 2, "fan-in": 6, rollup: 2 };

export const storedToStored: Section[] = JOBS.map((job) => ({
  name: job.name,
  async measure(bench) {
    const { name, template, stream } = job;
    const peer = await bench.peer();
    const { storage } = await bench.loaded();
    const theirs = await timePeerJob(peer, bench.fleet(), job, bench.runs);
    const ours = await withServer(storage, async (client) => {
      const timings = await timeJob(client, job, bench.runs);
      await compareWithPeer(peer, bench.fleet(), job, (id) => client.read({ template, component: String(id), stream }));
      await dropJobs(client, [job]);
      return timings;
    });
    await dropPeerJob(peer, job);
    return [
      warmMeasure(`${name}, stored to stored`, ours, "DuckDB on a file", theirs, { timesFaster: TIMES_FASTER[name] }),
      {
        name: `${name}, a server's first run`,
        server: "fresh",
        unit: "ms",
        headrace: ours.firstMs,
        against: { name: "a warm one", value: ours.medianMs },
        goal: { atMost: 1.3 },
      },
    ];
  },
}));
