// The everyday load through a server's API.
import { writeRequest } from "../../../api/client/operations.ts";
import { type Client, rowsRequest } from "../client.ts";
import { assertEqualRows } from "../compare.ts";
import { seriesOf } from "../load-headrace.ts";
import { mean, timeMs } from "../measures.ts";
import { withServer } from "../server.ts";
import type { Storage } from "../storage.ts";
import { type Results, WARM_UP_ROUNDS, type Workload } from "./workload.ts";

const TABLES = `
  CREATE TABLE customer (rate DOUBLE);
  CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM, customerId LONG REFERENCES customer)`;

const DERIVED = `
  ALTER TABLE meter ADD COLUMN cost DOUBLE ROLLUP SUM DERIVED AS 'kwh * rate'
    DEPENDS ON (kwh FROM kwh, rate VIA customerId.customer.rate FILL_FORWARD);
  ALTER TABLE meter ADD COLUMN daily DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (kwh FROM kwh);
  ALTER TABLE customer ADD COLUMN bill DOUBLE INTERVAL BASE_CYCLE 'month'
    DERIVED DEPENDS ON (cost VIA meter(customerId).cost FAN SUM)`;

const kwhOf = (meter: number) => ({ template: "meter", component: String(meter), stream: "kwh" });

/** The body that sends an hour's readings, which are in the order of the meters. */
const BODIES = {
  rowsWrite: (time: number, values: number[]) => rowsRequest("meter", "kwh", time, values),
  samplesWrite: (time: number, values: number[]) =>
    writeRequest(values.map((value, meter) => ({ ref: kwhOf(meter), times: [time], values: [value] }))),
};

export type Mutation = keyof typeof BODIES;
export const MUTATIONS = Object.keys(BODIES) as Mutation[];

async function loadHistory(client: Client, { history, owners, rates, reading }: Workload): Promise<void> {
  function* readings() {
    for (const meter of owners.keys()) {
      yield { ref: kwhOf(meter), start: history[0], values: history.map((time) => reading(meter, time)) };
    }
  }
  await client.applyAndSettle(TABLES);
  await client.writeAll(rates.map((periods, id) => seriesOf("customer", id, "rate", periods)));
  await client.writeAll(owners.map((periods, id) => seriesOf("meter", id, "customerId", periods)));
  await client.writeAll(readings());
  await client.applyAndSettle(DERIVED);
}

async function timeRounds(client: Client, { rounds, owners, reading }: Workload, mutation: Mutation) {
  const [writes, wholes]: [number[], number[]] = [[], []];
  for (const time of rounds) {
    const values = owners.map((_, meter) => reading(meter, time));
    const body = Buffer.from(BODIES[mutation](time, values));
    const writeMs = await timeMs(() => client.post(body));
    wholes.push(writeMs + (await timeMs(client.settle)));
    writes.push(writeMs);
  }
  const timed = wholes.slice(WARM_UP_ROUNDS);
  return { meanMs: mean(timed), slowestMs: Math.max(...timed), writeMs: mean(writes.slice(WARM_UP_ROUNDS)) };
}

async function checkResults(client: Client, expected: Results): Promise<void> {
  for (const [stream, byId] of Object.entries(expected)) {
    const template = stream === "bill" ? "customer" : "meter";
    const refs = [...byId.keys()].map((id) => ({ template, component: String(id), stream }));
    for await (const [{ component }, samples] of client.readEach(refs)) {
      const rows = byId.get(Number(component)) ?? { times: [], values: [] };
      assertEqualRows(`${template}/${component}/${stream}`, samples, rows);
    }
  }
}

export interface Rounds {
  workload: Workload;
  expected: Results;
  mutation: Mutation;
  /** Where the server of the rounds leaves a CPU profile for each of its threads. */
  profileFolder: string | undefined;
}

/**
 * Gives the mean milliseconds from sending a finished request until settled. The rounds have a server to themselves,
 * so that its profile shows nothing else, and so that the check reads only what was stored.
 */
export async function timeInHeadrace(storage: Storage, { workload, expected, mutation, profileFolder }: Rounds) {
  await withServer(storage, (client) => loadHistory(client, workload));
  const nodeArguments = profileFolder ? ["--cpu-prof", `--cpu-prof-dir=${profileFolder}`] : [];
  const { meanMs, slowestMs, writeMs } = await withServer({ ...storage, nodeArguments }, (client) =>
    timeRounds(client, workload, mutation),
  );
  await withServer(storage, (client) => checkResults(client, expected));
  console.log(
    `${workload.owners.length} meters through ${mutation}: ${meanMs.toFixed(1)} ms a round, of which the write ` +
      `${writeMs.toFixed(1)}; the slowest ${slowestMs.toFixed(1)}. The results are right`,
  );
  return meanMs;
}
