// From saving a column to its settled, durable result, beside the query that stores the same rows in DuckDB.
import { compareRows, type Output } from "../compare.ts";
import type { Fleet } from "../fleet.ts";
import { type Timings, timeRuns } from "../measures.ts";
import type { Bench, Section } from "../section.ts";
import { withServer } from "../server.ts";

interface Job extends Output {
  name: string;
  definition: string;
  peerQuery(fleet: Fleet): string;
}

const JOBS: Job[] = [
  {
    name: "billing",
    template: "meter",
    stream: "billed",
    definition:
      "DOUBLE DERIVED AS 'kwh * rate' DEPENDS ON (kwh FROM kwh, rate VIA customerId.customer.rate FILL_FORWARD)",
    // Cutting the links by the rates first is much faster than an ASOF JOIN.
    peerQuery: () => `
      WITH priced AS (
        SELECT meter, rate, greatest(owners.since, rates.since) AS since, least(owners.until, rates.until) AS until
        FROM owners JOIN rates
          ON owners.customer = rates.customer AND owners.since < rates.until AND rates.since < owners.until)
      SELECT kwh.meter, time, value * rate AS value
      FROM kwh JOIN priced ON kwh.meter = priced.meter AND time >= since AND time < until`,
  },
  {
    name: "fan-in",
    template: "customer",
    stream: "total",
    definition: "DOUBLE DERIVED AS 'kwh' DEPENDS ON (kwh VIA meter(customerId).kwh FAN SUM FILL_FORWARD)",
    peerQuery: ({ end }) => `
      WITH followed AS (
        SELECT *, lead(time, 1, epoch_ms(${end})) OVER (PARTITION BY meter ORDER BY time) AS next_time FROM kwh),
      filled AS (
        SELECT meter, time, value FROM kwh
        UNION ALL
        SELECT meter, unnest(range(time + INTERVAL 1 HOUR, next_time, INTERVAL 1 HOUR)), value
        FROM followed WHERE next_time > time + INTERVAL 1 HOUR)
      SELECT customer, time, sum(value) AS value
      FROM filled JOIN owners ON filled.meter = owners.meter AND time >= since AND time < until
      GROUP BY ALL`,
  },
  {
    name: "rollup",
    template: "meter",
    stream: "daily",
    definition: "DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED AS 'kwh' DEPENDS ON (kwh FROM kwh FUNCTION AVG)",
    peerQuery: () => "SELECT meter, date_trunc('day', time) AS time, avg(value) AS value FROM kwh GROUP BY ALL",
  },
];

/** Compares its result with the peer's, row by row, before it drops the column. */
function timeHeadrace({ fleet, storage, peer, runs }: Bench, job: Job): Promise<Timings> {
  return withServer(storage, async (client) => {
    const alter = (change: string): Promise<void> => client.applyAndSettle(`ALTER TABLE ${job.template} ${change}`);
    const drop = (): Promise<void> => alter(`DROP COLUMN ${job.stream}`);
    const timings = await timeRuns(runs, () => alter(`ADD COLUMN ${job.stream} ${job.definition}`), drop);
    const components = job.template === "meter" ? fleet.meters : fleet.customers;
    const rows = await compareRows(client, peer, job, components.length);
    console.log(`${job.name}: all ${rows.toLocaleString("en")} rows are equal`);
    await drop();
    return timings;
  });
}

export const storedToStored: Section[] = JOBS.map((job) => ({
  name: job.name,
  async measure(bench) {
    const { connection } = bench.peer;
    const create = `CREATE TABLE ${job.stream} AS ${job.peerQuery(bench.fleet)}`;
    const drop = (): Promise<unknown> => connection.run(`DROP TABLE ${job.stream}; CHECKPOINT`);
    const peer = await timeRuns(bench.runs, () => connection.run(create), drop);
    const headrace = await timeHeadrace(bench, job);
    await drop();
    return [
      { name: `${job.name}, median of ${bench.runs}`, unit: "ms", headrace: headrace.medianMs, peer: peer.medianMs },
      { name: `${job.name}, first run`, unit: "ms", headrace: headrace.firstMs, peer: peer.firstMs },
    ];
  },
}));
