import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateFleet } from "./fleet.ts";
import { loadHeadrace } from "./load-headrace.ts";
import { loadPeer } from "./peer.ts";
import type { Bench, BenchOptions } from "./section.ts";
import { newStorage } from "./storage.ts";

function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** Removes afterwards whatever the work had it make. */
export async function withBench(options: BenchOptions, work: (bench: Bench) => Promise<void>): Promise<void> {
  const { sizes } = options;
  const postgresUrl = process.env.DATABASE_URL || null;
  const folder = await mkdtemp(join(tmpdir(), "headrace-bench-"));
  const cleanUps: (() => unknown)[] = [() => rm(folder, { recursive: true })];

  async function scratchStorage() {
    const storage = await newStorage(postgresUrl, folder);
    cleanUps.push(storage.drop);
    return storage;
  }
  const fleet = lazy(() => generateFleet(sizes));
  const peer = lazy(async () => {
    const opened = await loadPeer(fleet(), folder, "on a file");
    cleanUps.push(opened.close);
    return opened;
  });
  const loaded = lazy(async () => {
    const storage = await scratchStorage();
    console.log(`Loading Headrace with ${fleet().samples.toLocaleString("en")} samples`);
    return { storage, ingest: await loadHeadrace(storage, fleet()) };
  });

  try {
    await work({
      ...options,
      seed: sizes.seed,
      folder,
      postgresUrl,
      storage: await scratchStorage(),
      fleet,
      peer,
      loaded,
    });
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
