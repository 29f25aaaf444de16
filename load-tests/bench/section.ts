import type { Fleet } from "./fleet.ts";
import type { Ingest, Measure } from "./measures.ts";
import type { Peer } from "./peer.ts";
import type { Storage } from "./storage.ts";

/** Both sides, loaded with the same fleet. */
export interface Bench {
  fleet: Fleet;
  storage: Storage;
  seed: number;
  peer: Peer;
  ingest: { headrace: Ingest; peer: Ingest };
  /** Timed runs after the first. */
  runs: number;
}

/** A part of the benchmark that `--only` can choose. It leaves both sides as it found them. */
export interface Section {
  name: string;
  measure(bench: Bench): Promise<Measure[]>;
}
