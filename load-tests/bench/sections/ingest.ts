import type { Section } from "../section.ts";

/** The readings only: JSON through GraphQL into Headrace, and a CSV file into DuckDB. */
export const ingest: Section = {
  name: "ingest",
  async measure({ fleet, ingest: { headrace, peer } }) {
    return [
      { name: "ingest", unit: "ms", headrace: headrace.elapsedMs, peer: peer.elapsedMs },
      {
        name: "a stored sample",
        unit: "bytes",
        headrace: headrace.bytes / fleet.samples,
        peer: peer.bytes / fleet.samples,
      },
    ];
  },
};
