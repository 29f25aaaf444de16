// The three jobs on the fleet: each one's column in Headrace, and the query that gives the same rows in DuckDB.
import type { Client } from "./client.ts";
import type { Fleet } from "./fleet.ts";
import { type Timings, timeRuns } from "./measures.ts";
import type { Peer } from "./peer.ts";

export type JobName = "billing" | "fan-in" | "rollup";

/** Its table in DuckDB is `stream(template, time, value)`. */
export interface Job {
  name: JobName;
  template: "meter" | "customer";
  stream: string;
  definition: string;
  peerQuery(fleet: Fleet): string;
}

export const JOBS: Job[] = [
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

/** Returns once the columns are derived and stored. */
export const addJobs = (client: Client, jobs: Job[]): Promise<void> =>
  client.applyAndSettle(
    jobs.map((job) => `ALTER TABLE ${job.template} ADD COLUMN ${job.stream} ${job.definition}`).join(";"),
  );

export const dropJobs = (client: Client, jobs: Job[]): Promise<void> =>
  client.applyAndSettle(jobs.map((job) => `ALTER TABLE ${job.template} DROP COLUMN ${job.stream}`).join(";"));

/** The column stays. */
export const timeJob = (client: Client, job: Job, runs: number): Promise<Timings> =>
  timeRuns(
    runs,
    () => addJobs(client, [job]),
    () => dropJobs(client, [job]),
  );

export const dropPeerJob = ({ connection }: Peer, job: Job): Promise<unknown> =>
  connection.run(`DROP TABLE ${job.stream}; CHECKPOINT`);

/** The table stays. */
export function timePeerJob(peer: Peer, fleet: Fleet, job: Job, runs: number): Promise<Timings> {
  const create = `CREATE TABLE ${job.stream} AS ${job.peerQuery(fleet)}`;
  return timeRuns(
    runs,
    () => peer.connection.run(create),
    () => dropPeerJob(peer, job),
  );
}
