import type { Client } from "./client.ts";
import type { Peer } from "./peer.ts";

const TOLERANCE = 1e-9;

/** A column in Headrace, and the peer's table `stream(template, time, value)` that should hold the same. */
export interface Output {
  template: "meter" | "customer";
  stream: string;
}

const isClose = (value: number, expected: number): boolean =>
  Math.abs(value - expected) <= TOLERANCE * Math.max(1, Math.abs(expected));

/** Throws at the first row that differs. Gives the number of rows compared. */
export async function compareRows(
  client: Client,
  peer: Peer,
  { template, stream }: Output,
  components: number,
): Promise<number> {
  const query = `SELECT epoch_ms(time)::DOUBLE, value FROM ${stream} WHERE ${template} = $1 ORDER BY time`;
  let rows = 0;
  for (let id = 0; id < components; id++) {
    const ours = await client.read({ template, component: String(id), stream });
    const [times = [], values = []] = (await peer.connection.runAndReadAll(query, [id])).getColumns() as number[][];
    for (let i = 0; i < Math.max(times.length, ours.times.length); i++) {
      if (ours.times[i] === times[i] && isClose(ours.values[i] ?? Number.NaN, values[i] ?? Number.NaN)) continue;
      throw new Error(
        `Row ${i} of ${template}/${id}/${stream} differs: ` +
          `Headrace has ${ours.values[i]} at ${ours.times[i]}, and DuckDB has ${values[i]} at ${times[i]}.`,
      );
    }
    rows += times.length;
  }
  return rows;
}
