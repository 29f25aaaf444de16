// DuckDB with the fleet: `kwh(meter, time, value)`, and `owners` and `rates`, whose rows hold from `since` to `until`.
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { type Fleet, HOUR_MS, type Period } from "./fleet.ts";

export interface Peer {
  connection: DuckDBConnection;
  close(): void;
}

const stamp = (time: number): string => new Date(time).toISOString().slice(0, 19).replace("T", " ");

const periodLines = (periods: Period[], id: number): string =>
  periods.map(({ from, to, value }) => `${id},${stamp(from)},${stamp(to)},${value}\n`).join("");

/** CSV, a meter at a time. */
export function* readingLines(fleet: Fleet): Generator<string> {
  const stamps: string[] = [];
  for (let time = fleet.start; time < fleet.end; time += HOUR_MS) stamps.push(stamp(time));
  for (const [id, { readings }] of fleet.meters.entries()) {
    yield Array.from(readings, (value, hour) => (Number.isNaN(value) ? "" : `${id},${stamps[hour]},${value}\n`)).join(
      "",
    );
  }
}

/** Keeps its files in `folder`. */
export async function loadPeer(fleet: Fleet, folder: string, place: "on a file" | "in memory"): Promise<Peer> {
  const { DuckDBInstance, version } = await import("@duckdb/node-api");
  console.log(`Loading DuckDB ${version()} ${place}, with 2 threads`);
  const path = place === "in memory" ? ":memory:" : join(folder, "peer.duckdb");
  const instance = await DuckDBInstance.create(path, { threads: "2" });
  const connection = await instance.connect();

  async function loadTable(table: string, columns: string, lines: Iterable<string>): Promise<void> {
    const csv = join(folder, `${table}.csv`);
    await writeFile(csv, lines);
    await connection.run(`CREATE TABLE ${table} (${columns})`);
    await connection.run(`COPY ${table} FROM '${csv.replaceAll("'", "''")}' (HEADER false); CHECKPOINT`);
    await rm(csv);
  }

  const owners = fleet.meters.map((meter, id) => periodLines(meter.owners, id));
  const rates = fleet.customers.map((customer, id) => periodLines(customer.rates, id));
  await loadTable("kwh", "meter INTEGER, time TIMESTAMP, value DOUBLE", readingLines(fleet));
  await loadTable("owners", "meter INTEGER, since TIMESTAMP, until TIMESTAMP, customer INTEGER", owners);
  await loadTable("rates", "customer INTEGER, since TIMESTAMP, until TIMESTAMP, rate DOUBLE", rates);
  return {
    connection,
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}
