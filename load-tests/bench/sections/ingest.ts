// The readings only: JSON through GraphQL, beside COPY. Neither side's time includes making its payload.
import { timeKeyedCopy } from "../keyed-copy.ts";
import type { Measure } from "../measures.ts";
import { type Bench, type Section, skipped } from "../section.ts";
import { withServer } from "../server.ts";
import { spotCheck } from "../spot-check.ts";
import { withStorage } from "../storage.ts";

const BYTES_A_SAMPLE = 2;

async function besideCopy(bench: Bench, headrace: number): Promise<Measure[]> {
  if (!bench.postgresUrl) return skipped("ingest beside COPY", "it needs DATABASE_URL");
  const timeCopy = (format: "text" | "binary") =>
    withStorage(bench, async ({ environment }) => ({
      name: `${format} COPY, keyed table`,
      value: await timeKeyedCopy(environment.DATABASE_URL as string, bench.fleet(), format),
    }));
  const [text, binary] = [await timeCopy("text"), await timeCopy("binary")];
  const against = text.value < binary.value ? text : binary;
  return [{ name: "bulk ingest", server: "fresh", unit: "ms", headrace, against, goal: { timesFaster: 12 } }];
}

export const ingest: Section = {
  name: "ingest",
  async measure(bench) {
    const { storage, ingest } = await bench.loaded();
    await withServer(storage, (client) => spotCheck(client, bench.fleet(), []));
    const size: Measure = {
      name: "a sample on disk, with indexes",
      server: "fresh",
      unit: "bytes",
      headrace: ingest.bytes / bench.fleet().samples,
      against: { name: "the budget", value: BYTES_A_SAMPLE },
      goal: { atMost: 1 },
    };
    return [...(await besideCopy(bench, ingest.elapsedMs)), size];
  },
};
