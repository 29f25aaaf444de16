// DuckDB on a file: `kwh(meter, time, value)`, and `owners` and `rates`, whose rows hold from `since` to `until`.
import { rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { type Fleet, HOUR_MS, type Period } from "./fleet.ts";
import { type Ingest, timeMs } from "./measures.ts";

export interface Peer {
  connection: DuckDBConnection;
  file: string;
  close(): void;
}

export async function openPeer(folder: string): Promise<Peer> {
  const file = join(folder, "peer.duckdb");
  const instance = await DuckDBInstance.create(file, { threads: "2" });
  const connection = await instance.connect();
  return {
    connection,
    file,
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

const stamp = (time: number): string => new Date(time).toISOString().slice(0, 19).replace("T", " ");

const periodLines = (periods: Period[], id: number): string =>
  periods.map(({ from, to, value }) => `${id},${stamp(from)},${stamp(to)},${value}\n`).join("");

function* readingLines(fleet: Fleet): Generator<string> {
  const stamps: string[] = [];
  for (let time = fleet.start; time < fleet.end; time += HOUR_MS) stamps.push(stamp(time));
  for (const [id, { readings }] of fleet.meters.entries()) {
    yield Array.from(readings, (value, hour) => (Number.isNaN(value) ? "" : `${id},${stamps[hour]},${value}\n`)).join(
      "",
    );
  }
}

/** Times only the copy from a finished CSV file. */
async function loadTable(peer: Peer, table: string, columns: string, lines: Iterable<string>): Promise<Ingest> {
  const csv = `${peer.file}.csv`;
  await writeFile(csv, lines);
  await peer.connection.run(`CREATE TABLE ${table} (${columns}); CHECKPOINT`);
  const before = await stat(peer.file);
  const copy = `COPY ${table} FROM '${csv.replaceAll("'", "''")}' (HEADER false)`;
  const elapsedMs = await timeMs(() => peer.connection.run(copy));
  await peer.connection.run("CHECKPOINT");
  await rm(csv);
  return { elapsedMs, bytes: (await stat(peer.file)).size - before.size };
}

export async function loadPeer(peer: Peer, fleet: Fleet): Promise<Ingest> {
  const ingest = await loadTable(peer, "kwh", "meter INTEGER, time TIMESTAMP, value DOUBLE", readingLines(fleet));
  const owners = fleet.meters.map((meter, id) => periodLines(meter.owners, id));
  const rates = fleet.customers.map((customer, id) => periodLines(customer.rates, id));
  await loadTable(peer, "owners", "meter INTEGER, since TIMESTAMP, until TIMESTAMP, customer INTEGER", owners);
  await loadTable(peer, "rates", "customer INTEGER, since TIMESTAMP, until TIMESTAMP, rate DOUBLE", rates);
  return ingest;
}
