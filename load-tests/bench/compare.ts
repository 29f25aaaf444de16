import type { Fleet } from "./fleet.ts";
import type { Job } from "./jobs.ts";
import type { Peer } from "./peer.ts";

const TOLERANCE = 1e-9;

export interface Rows {
  times: ArrayLike<number>;
  values: ArrayLike<number>;
}

const isClose = (value = Number.NaN, expected = Number.NaN): boolean =>
  Math.abs(value - expected) <= TOLERANCE * Math.max(1, Math.abs(expected));

/** Throws at the first row that differs. */
export function assertEqualRows(label: string, ours: Rows, { times, values }: Rows): void {
  for (let i = 0; i < Math.max(times.length, ours.times.length); i++) {
    if (ours.times[i] === times[i] && isClose(ours.values[i], values[i])) continue;
    throw new Error(
      `Row ${i} of ${label} differs: it is ${ours.values[i]} at ${ours.times[i]}, not ${values[i]} at ${times[i]}.`,
    );
  }
}

/** Compares every row of a job with the peer's table. */
export async function compareWithPeer(
  peer: Peer,
  fleet: Fleet,
  { name, template, stream }: Job,
  read: (id: number) => Rows | Promise<Rows>,
): Promise<void> {
  const query = `SELECT epoch_ms(time)::DOUBLE, value FROM ${stream} WHERE ${template} = $1 ORDER BY time`;
  let rows = 0;
  for (const id of (template === "meter" ? fleet.meters : fleet.customers).keys()) {
    const [times = [], values = []] = (await peer.connection.runAndReadAll(query, [id])).getColumns() as number[][];
    assertEqualRows(`${template}/${id}/${stream}`, await read(id), { times, values });
    rows += times.length;
  }
  console.log(`${name}: all ${rows.toLocaleString("en")} rows equal DuckDB's`);
}
