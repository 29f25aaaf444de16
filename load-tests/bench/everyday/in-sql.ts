// The everyday load as one hand-written statement, which only appends and repairs nothing.
import postgres, { type Sql } from "postgres";
import { assertEqualRows } from "../compare.ts";
import type { Period } from "../fleet.ts";
import { mean, median, timeMs } from "../measures.ts";
import { type Results, WARM_UP_ROUNDS, type Workload } from "./workload.ts";

const TABLES = `
  CREATE TABLE links (m integer, f timestamp, u timestamp, c integer, PRIMARY KEY (m, f));
  CREATE TABLE rates (c integer, f timestamp, u timestamp, r double precision, PRIMARY KEY (c, f));
  CREATE TABLE kwh (m integer, t timestamp, v double precision, PRIMARY KEY (t, m));
  CREATE TABLE cost (m integer, t timestamp, v double precision, PRIMARY KEY (t, m));
  CREATE TABLE daily (m integer, t timestamp, v double precision, PRIMARY KEY (t, m));
  CREATE TABLE bill (c integer, t timestamp, v double precision, PRIMARY KEY (t, c))`;

const ROUND = `
  WITH new AS (
      INSERT INTO kwh SELECT m, $1::timestamp, v FROM unnest($2::integer[], $3::double precision[]) x(m, v) RETURNING *),
    priced AS (
      SELECT m, c, t, v * r v FROM new JOIN links l USING (m) JOIN rates r USING (c)
      WHERE t >= l.f AND t < l.u AND t >= r.f AND t < r.u),
    costs AS (INSERT INTO cost SELECT m, t, v FROM priced),
    days AS (
      INSERT INTO daily SELECT m, date_trunc('day', t), v FROM new
      ON CONFLICT (t, m) DO UPDATE SET v = daily.v + excluded.v)
  INSERT INTO bill SELECT c, date_trunc('month', t), sum(v) FROM priced GROUP BY 1, 2
  ON CONFLICT (t, c) DO UPDATE SET v = bill.v + excluded.v`;

const stamp = (time: number): string => new Date(time).toISOString();
const arrayOf = (items: (number | string)[]): string => `{${items.join()}}`;

async function insertPeriods(sql: Sql, table: string, byId: Period[][]): Promise<void> {
  const rows = byId.flatMap((periods, id) => periods.map((period) => ({ id, ...period })));
  await sql.unsafe(
    `INSERT INTO ${table} SELECT * FROM unnest($1::integer[], $2::timestamp[], $3::timestamp[], $4::double precision[])`,
    [
      arrayOf(rows.map(({ id }) => id)),
      arrayOf(rows.map(({ from }) => stamp(from))),
      arrayOf(rows.map(({ to }) => stamp(to))),
      arrayOf(rows.map(({ value }) => value)),
    ],
  );
}

async function checkResults(sql: Sql, expected: Results): Promise<void> {
  for (const [table, byId] of Object.entries(expected)) {
    const stored = await sql.unsafe<{ id: number; times: number[]; values: number[] }[]>(
      `SELECT ${table === "bill" ? "c" : "m"} AS id, array_agg(v ORDER BY t) AS values,
         array_agg(date_part('epoch', t) * 1000 ORDER BY t) AS times
       FROM ${table} GROUP BY 1`,
    );
    const storedById = new Map(stored.map((rows) => [rows.id, rows]));
    for (const [id, rows] of byId) {
      assertEqualRows(`the peer's ${table} of ${id}`, storedById.get(id) ?? { times: [], values: [] }, rows);
    }
  }
}

/** Takes in the history, with each kind of plan by turns, and leaves the faster kind set. */
async function chooseFasterPlan(sql: Sql, history: number[], round: (time: number) => Promise<number>): Promise<void> {
  const timings = { custom: [] as number[], generic: [] as number[] };
  const use = (kind: keyof typeof timings) => sql.unsafe(`SET plan_cache_mode = force_${kind}_plan`);
  for (const [hour, time] of history.entries()) {
    const kind = hour % 2 === 0 ? "custom" : "generic";
    await use(kind);
    timings[kind].push(await round(time));
  }
  await use(median(timings.custom) < median(timings.generic) ? "custom" : "generic");
}

/** Gives the mean milliseconds of a round, without making its parameters. The database at `url` must be empty. */
export async function timeInSql(url: string, workload: Workload, expected: Results): Promise<number> {
  // Compiling the plan for each round would only slow the statement down.
  const sql = postgres(url, { max: 1, connection: { jit: "off" }, onnotice: () => {} });
  const meters = [...workload.owners.keys()];
  function round(time: number): Promise<number> {
    const parameters = [stamp(time), arrayOf(meters), arrayOf(meters.map((meter) => workload.reading(meter, time)))];
    return timeMs(() => sql.unsafe(ROUND, parameters, { prepare: true }));
  }
  try {
    await sql.unsafe(TABLES);
    await insertPeriods(sql, "links", workload.owners);
    await insertPeriods(sql, "rates", workload.rates);
    await sql`ANALYZE links, rates`;
    await chooseFasterPlan(sql, workload.history, round);
    await sql`VACUUM ANALYZE`;
    const timings: number[] = [];
    for (const time of workload.rounds) timings.push(await round(time));
    await checkResults(sql, expected);
    return mean(timings.slice(WARM_UP_ROUNDS));
  } finally {
    await sql.end();
  }
}
