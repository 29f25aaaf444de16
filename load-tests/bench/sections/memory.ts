// The peak resident memory of a fresh server that derives the three jobs, on ten times the fleet and on the fleet.
import assert from "node:assert";
import { readFile } from "node:fs/promises";
import { type LazyFleet, lazyFleet } from "../fleet.ts";
import { addJobs, dropJobs, JOBS } from "../jobs.ts";
import { loadHeadrace } from "../load-headrace.ts";
import { type Section, skipped } from "../section.ts";
import { withServer } from "../server.ts";
import { spotCheck } from "../spot-check.ts";
import { type Storage, withStorage } from "../storage.ts";

const peakMiB = (storage: Storage, fleet: LazyFleet): Promise<number> =>
  withServer(storage, async (client, pid) => {
    await addJobs(client, JOBS);
    const peak = /^VmHWM:\s*(\d+) kB/m.exec(await readFile(`/proc/${pid}/status`, "utf8"));
    assert(peak, "the server's status gives its peak");
    await spotCheck(client, fleet, JOBS);
    await dropJobs(client, JOBS);
    return Number(peak[1]) / 1024;
  });

export const memory: Section = {
  name: "memory",
  async measure(bench) {
    if (process.platform !== "linux") return skipped("memory", "it reads Linux's /proc");
    const { sizes } = bench;
    const against = {
      name: `${sizes.meters} meters`,
      value: await peakMiB((await bench.loaded()).storage, bench.fleet()),
    };
    const large = lazyFleet({ ...sizes, meters: sizes.meters * 10, customers: sizes.customers * 10 });
    const headrace = await withStorage(bench, async (storage) => {
      await loadHeadrace(storage, large);
      return peakMiB(storage, large);
    });
    return [
      {
        name: "peak memory, 10 times the fleet",
        server: "fresh",
        unit: "MiB",
        headrace,
        against,
        goal: { atMost: 1.4 },
      },
    ];
  },
};
