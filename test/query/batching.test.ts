import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { freshDatabase } from "../support/database.ts";
import { HOUR, NOW, series } from "../support/engine.ts";

test("dashboard reads of 100 streams take as many statements as those of 5, with nothing cached", async () => {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  const options = { clock: () => NOW, log: pino({ level: "silent" }) };
  const writer = await openEngine(database, options);
  await writer.applyDdl(
    "CREATE TABLE m (x DOUBLE ROLLUP AVG, peer STRING REFERENCES m) WITH (EARLIEST = '1970-01-01')",
  );
  const ids = Array.from({ length: 100 }, (_, i) => `m${i}`);
  const times = Array.from({ length: 1500 }, (_, i) => i * HOUR);
  await writer.writeSamples(
    ids.flatMap((id) => [series(`m/${id}/x`, times, times), series(`m/${id}/peer`, [0], ["m0"])]),
  );
  const streams = await writer.findStreams(ids.map((component) => ({ template: "m", component, stream: "x" })));
  await writer.close();

  async function statementsOf(read, some) {
    const spies = [];
    const transaction = (opening, work) =>
      database.transaction(opening, (tx) => {
        spies.push(vi.isMockFunction(tx.execute) ? tx.execute : vi.spyOn(tx, "execute"));
        return work(tx);
      });
    const engine = await openEngine({ ...database, transaction }, options);
    // Ends the deriver, whose statements would be counted too.
    await engine.close();
    vi.clearAllMocks();
    const answers = await read(engine, some);
    expect(answers.filter((answer) => answer && !(answer instanceof Error))).toHaveLength(some.length);
    return [...new Set(spies)].reduce((sum, spy) => sum + spy.mock.calls.length, 0);
  }

  const each = (method, request) => (engine, some) =>
    engine[method](
      some.map((stream) => ({ stream, component: stream.component, range: ALL_TIME, first: 7, ...request })),
    );
  const reads = {
    latest: (engine, some) => engine.latestSamples(some),
    last: each("readSamples", { last: 7 }),
    filled: each("readRollups", { cycle: "day", last: 7, fill: true }),
    held: each("readRollups", { cycle: "day", last: 7, function: "TWA" }),
    steps: each("readRollups", { cycle: "day", function: "DELTA" }),
    chart: each("downsample", { width: 50, gapMs: null }),
    links: each("linkSpans", { direction: "reverse", template: "m", link: "peer", after: null }),
  };
  for (const [name, read] of Object.entries(reads)) {
    const few = await statementsOf(read, streams.slice(0, 5));
    expect(few, name).toBeGreaterThan(1);
    expect(await statementsOf(read, streams), name).toBe(few);
  }
});
