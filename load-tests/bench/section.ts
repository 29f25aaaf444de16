import type { Mutation } from "./everyday/in-headrace.ts";
import type { Fleet, FleetOptions } from "./fleet.ts";
import type { Ingest, Measure } from "./measures.ts";
import type { Peer } from "./peer.ts";
import type { Storage } from "./storage.ts";

export interface BenchOptions {
  sizes: FleetOptions;
  /** Timed runs after the first. */
  runs: number;
  /** Gives the size to use where a goal names a fixed one. */
  shrunk(size: number): number;
  everyday: { meters: number; rounds: number; mutations: Mutation[]; profileFolder: string | undefined };
}

/** What the sections share. Each function does its work when it is first called, and once. */
export interface Bench extends BenchOptions {
  seed: number;
  /** For scratch files. */
  folder: string;
  postgresUrl: string | null;
  /** An empty database. */
  storage: Storage;
  fleet(): Fleet;
  /** DuckDB on a file, with the fleet. */
  peer(): Promise<Peer>;
  /** Another database, with the fleet. */
  loaded(): Promise<{ storage: Storage; ingest: Ingest }>;
}

/** A part of the benchmark that `--only` can choose. It leaves what is shared as it found it. */
export interface Section {
  name: string;
  measure(bench: Bench): Promise<Measure[]>;
}

export function skipped(what: string, reason: string): Measure[] {
  console.log(`Skipped ${what}: ${reason}.`);
  return [];
}
