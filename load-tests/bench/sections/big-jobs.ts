// The slowest small write with its result during a big job, beside the usual one on the same server when it is idle.
import { setTimeout } from "node:timers/promises";
import { BIG_JOBS, type During } from "../big-jobs/jobs.ts";
import { smallWritesDuring } from "../big-jobs/small-writes.ts";
import { type Measure, median } from "../measures.ts";
import type { Section } from "../section.ts";

const IDLE_MS = 1500;

export const bigJobs: Section = {
  name: "big-jobs",
  async measure(bench) {
    const measures: Measure[] = [];
    const during: During = async (name, client, job) => {
      const idle = await smallWritesDuring(client, () => setTimeout(IDLE_MS));
      const busy = await smallWritesDuring(client, job);
      console.log(`During ${name}, the median of ${busy.length} small writes took ${median(busy).toFixed(1)} ms`);
      measures.push({
        name: `the slowest small write and its result, during ${name}`,
        server: "warm",
        unit: "ms",
        headrace: Math.max(...busy),
        against: { name: "the median when idle", value: median(idle) },
        goal: { exceedsByAtMost: 100 },
      });
    };
    for (const bigJob of BIG_JOBS) await bigJob(bench, during);
    return measures;
  },
};
