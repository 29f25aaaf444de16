// The fleet's readings into a Postgres table with a primary key, by COPY.
import { deepStrictEqual } from "node:assert";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import postgres from "postgres";
import { type Fleet, hourlySamples } from "./fleet.ts";
import { timeMs } from "./measures.ts";
import { readingLines } from "./peer.ts";

const SIGNATURE_AND_FLAGS = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
const TRAILER = Buffer.from([0xff, 0xff]);
const POSTGRES_EPOCH = Date.UTC(2000, 0);
/** A count of fields, then each field after its length. */
const ROW_BYTES = 2 + (4 + 4) + (4 + 8) + (4 + 8);

function binaryRows(readings: Float64Array, meter: number): Buffer {
  const { times, values } = hourlySamples(readings);
  const rows = Buffer.alloc(times.length * ROW_BYTES);
  times.forEach((time, i) => {
    let at = rows.writeInt16BE(3, i * ROW_BYTES);
    at = rows.writeInt32BE(meter, rows.writeInt32BE(4, at));
    at = rows.writeBigInt64BE(BigInt((time - POSTGRES_EPOCH) * 1000), rows.writeInt32BE(8, at));
    rows.writeDoubleBE(values[i] as number, rows.writeInt32BE(8, at));
  });
  return rows;
}

const PAYLOADS = {
  text: (fleet: Fleet) => Array.from(readingLines(fleet), (lines) => Buffer.from(lines)),
  binary: ({ meters }: Fleet) => [
    SIGNATURE_AND_FLAGS,
    ...meters.map(({ readings }, id) => binaryRows(readings, id)),
    TRAILER,
  ],
};

/** Times only the copy of a finished payload, until its commit. The database at `url` must be empty. */
export async function timeKeyedCopy(url: string, fleet: Fleet, format: keyof typeof PAYLOADS): Promise<number> {
  const payload = PAYLOADS[format](fleet);
  const sql = postgres(url, { max: 1 });
  try {
    await sql`CREATE TABLE kwh (meter integer, time timestamp, value double precision, PRIMARY KEY (meter, time))`;
    const copy =
      format === "text" ? sql`COPY kwh FROM STDIN (DELIMITER ',')` : sql`COPY kwh FROM STDIN (FORMAT binary)`;
    const elapsedMs = await timeMs(async () => pipeline(Readable.from(payload), await copy.writable()));

    const [stored] = await sql`SELECT count(*) AS samples, sum(round(value * 1000)) AS thousandths FROM kwh`;
    let thousandths = 0;
    for (const { readings } of fleet.meters) for (const value of readings) thousandths += Math.round(value * 1000) || 0;
    deepStrictEqual([Number(stored?.samples), Number(stored?.thousandths)], [fleet.samples, thousandths]);
    return elapsedMs;
  } finally {
    await sql.end();
  }
}
