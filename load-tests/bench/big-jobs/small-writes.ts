// Small writes at a steady pace, each timed until its result is there. They come from a thread of their own, so that
// what the big job costs the benchmark's own thread does not count.
import { deepStrictEqual } from "node:assert";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { isMainThread, type MessagePort, parentPort, Worker, workerData } from "node:worker_threads";
import { type Client, connect } from "../client.ts";
import { timeMs } from "../measures.ts";

const PAUSE_MS = 25;
const UNTIMED_WRITES = 20;
const START = Date.UTC(2025, 0);

const WRITE = `mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series, waitMs: 300000) { settled } }`;

const refOf = (stream: string) => ({ template: "probe", component: "p", stream });

async function writeUntilTold(client: Client, port: MessagePort): Promise<void> {
  const times: number[] = [];
  function write(): Promise<number> {
    const time = START + times.length;
    const series = [{ ref: refOf("v"), times: [time], values: [time] }];
    times.push(time);
    return timeMs(async () =>
      deepStrictEqual(await client.request(WRITE, { series }), { samplesWrite: { settled: true } }),
    );
  }
  while (times.length < UNTIMED_WRITES) await write();
  const told = once(port, "message");
  port.postMessage("ready");
  // A write does not wait for the one before it, or a stall would count only once.
  const timings = [write()];
  while (!(await Promise.race([told, setTimeout(PAUSE_MS)]))) timings.push(write());
  const finished = await Promise.all(timings);
  deepStrictEqual(await client.read(refOf("twice")), { times, values: times.map((time) => 2 * time) });
  port.postMessage(finished);
}

/** Gives the milliseconds of each small write that was sent during the job. */
export async function smallWritesDuring(client: Client, job: () => Promise<unknown>): Promise<number[]> {
  await client.applyAndSettle("CREATE TABLE probe (v DOUBLE, twice DOUBLE DERIVED AS '2 * v' DEPENDS ON (v FROM v))");
  const thread = new Worker(new URL(import.meta.url), { workerData: client.url });
  try {
    await once(thread, "message");
    const [[timings]] = await Promise.all([once(thread, "message"), job().then(() => thread.postMessage("stop"))]);
    await client.applyAndSettle("DROP TABLE probe");
    return timings;
  } finally {
    await thread.terminate();
  }
}

if (!isMainThread && parentPort) await writeUntilTold(connect(workerData), parentPort);
