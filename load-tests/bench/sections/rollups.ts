// Every rollup and option of a variable on one short stream and one long one, from saving the column to its stored result.
import type { Client } from "../client.ts";
import { timeRuns } from "../measures.ts";
import type { Section } from "../section.ts";
import { withServer } from "../server.ts";

const SIZES = [1_000, 10_000_000];
const SAMPLES_PER_WRITE = 1_000_000;

const hourly = (options: string) => `INTERVAL BASE_CYCLE 'hour' DERIVED DEPENDS ON (x FROM v ${options})`;
const FUNCTIONS = [
  "SUM",
  "AVG",
  "MIN",
  "MAX",
  "FIRST",
  "LAST",
  "NONGAPCOUNT",
  "MIN_TIME",
  "MAX_TIME",
  "TWA",
  "INTEGRAL PER 'hour'",
  "DELTA",
];

const DEFINITIONS: [name: string, definition: string][] = [
  ...FUNCTIONS.map((name): [string, string] => [name, hourly(`FUNCTION ${name}`)]),
  ["TIME_FILTER", hourly("FUNCTION SUM TIME_FILTER 'peak'")],
  ["MAX_AGE", hourly("FUNCTION TWA FILL_FORWARD MAX_AGE 'PT30S'")],
  ["OFFSET by windows", hourly("FUNCTION AVG OFFSET -24 DEFAULT 0")],
  ["OFFSET by values", "DERIVED DEPENDS ON (x FROM v OFFSET -3)"],
  ["own past", "DERIVED AS 'max(x, p - 1)' DEPENDS ON (x FROM v, p FROM d OFFSET -1 DEFAULT 0)"],
];

/** A counter that is read about every twenty seconds. */
async function load(client: Client, template: string, size: number): Promise<void> {
  await client.applyAndSettle(`CREATE TABLE ${template} (v DOUBLE COUNTER) WITH (TIMEZONE_ID = 'Europe/London')`);
  for (let first = 0; first < size; first += SAMPLES_PER_WRITE) {
    const indexes = Array.from({ length: Math.min(SAMPLES_PER_WRITE, size - first) }, (_, i) => first + i);
    const times = indexes.map((i) => Date.UTC(2020, 0) + i * 20_000 + ((i * 7) % 13) * 1000);
    await client.write([
      { ref: { template, component: "a", stream: "v" }, times, values: indexes.map((i) => (i * 10 + (i % 7)) / 100) },
    ]);
  }
}

export const rollups: Section = {
  name: "rollups",
  measure: ({ storage }) =>
    withServer(storage, async (client) => {
      await client.applyAndSettle("CREATE TIME FILTER 'peak' DAYS (MON, TUE, WED, THU, FRI) HOURS '16:00' TO '19:00'");
      for (const size of SIZES) await load(client, `probe${size}`, size);
      const table: Record<string, Record<string, number>> = {};
      for (const [name, definition] of DEFINITIONS) {
        const row: Record<string, number> = {};
        for (const size of SIZES) {
          const alter = (change: string) => client.applyAndSettle(`ALTER TABLE probe${size} ${change}`);
          const { medianMs } = await timeRuns(
            1,
            () => alter(`ADD COLUMN d DOUBLE ${definition}`),
            () => alter("DROP COLUMN d"),
          );
          await alter("DROP COLUMN d");
          row[`ms for ${size.toLocaleString("en")}`] = Math.round(medianMs);
        }
        table[name] = row;
      }
      console.table(table);
      await client.applyAndSettle(
        `${SIZES.map((size) => `DROP TABLE probe${size};`).join(" ")} DROP TIME FILTER 'peak'`,
      );
      return [];
    }),
};
