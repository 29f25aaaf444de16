// Columns in memory to columns in memory, in this process, beside DuckDB in memory.
import { exclusively, scratchAcrossAwaits } from "../../../core-wasm/host.ts";
import { NO_SAMPLES } from "../../../core-wasm/samples.ts";
import { compareWithPeer } from "../compare.ts";
import { columnsOf, IN_CORE } from "../in-core.ts";
import { dropPeerJob, JOBS, timePeerJob } from "../jobs.ts";
import { type Measure, timeRuns, warmMeasure } from "../measures.ts";
import { loadPeer } from "../peer.ts";
import type { Section } from "../section.ts";

export const compute: Section = {
  name: "compute",
  async measure({ fleet, folder, runs }) {
    const peer = await loadPeer(fleet(), folder, "in memory");
    return exclusively(async () => {
      const columns = columnsOf(fleet());
      const measures: Measure[] = [];
      for (const job of JOBS) {
        const run = () => IN_CORE[job.name](columns);
        const ours = await timeRuns(
          runs,
          () => scratchAcrossAwaits(run),
          async () => {},
        );
        const theirs = await timePeerJob(peer, fleet(), job, runs);
        await scratchAcrossAwaits(async () => {
          const results = await run();
          await compareWithPeer(peer, fleet(), job, (id) => results[id] ?? NO_SAMPLES);
        });
        await dropPeerJob(peer, job);
        measures.push(warmMeasure(`${job.name}, compute only`, ours, "DuckDB in memory", theirs, { timesFaster: 10 }));
      }
      return measures;
    }).finally(peer.close);
  },
};
