import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectAsync } from "mqtt";
import { expect, test } from "vitest";
import { start } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";
import { cappedServer, outcomeOf, over } from "./capped.ts";

const LIMIT = 200;
const server = await cappedServer({ MAX_BACKLOG: String(LIMIT) });
const PATIENTLY = { timeout: 60_000, interval: 200 };

/** Enough series that the backlog is counted. Nothing is derived from them. */
const write = () =>
  server
    .call("mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }", {
      series: listOf(1000, (i) => ({ ref: refOf("plain/p/v"), times: [i], values: [i] })),
    })
    .catch((error) => error);

test("past MAX_BACKLOG every way of writing is told to wait, and an import does", async () => {
  // The script takes all its time on each stream, so the queue stays about as long as it is made.
  await server.ddl(`
    CREATE TABLE plain (v DOUBLE);
    CREATE TABLE slow (v DOUBLE, SCRIPT s LANGUAGE js OUTPUTS (y DOUBLE) DEPENDS ON (x FROM v) AS $$ for (;;); $$)`);
  const queue = (from: number, count: number) =>
    server.call("mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }", {
      series: listOf(count, (i) => ({ ref: refOf(`slow/s${from + i}/v`), times: [0], values: [from + i] })),
    });
  await queue(0, LIMIT / 4);
  for (const _ of [1, 2, 3]) expect(await write()).toEqual({ samplesWrite: { count: 1000 } });
  await queue(LIMIT / 4, 2 * LIMIT);
  const refused = over("MAX_BACKLOG", LIMIT);
  await expect.poll(write, PATIENTLY).toMatchObject({ ...refused, details: { retryable: true } });

  const response = await server.feed("compTmplId=plain&compId=p&v=1");
  expect([response.status, outcomeOf(await response.json())]).toEqual([429, refused]);
  const device = await connectAsync(server.mqttUrl, { reconnectPeriod: 0 });
  const closed = new Promise((resolve) => device.on("close", () => resolve("closed")));
  expect(await Promise.race([device.publishAsync("headrace/plain/d/v", "1", { qos: 1 }), closed])).toBe("closed");
  device.end(true);

  const file = join(emptyFolder(), "rows.csv");
  writeFileSync(file, "time,v\n2025-06-01T00:00:00Z,7\n");
  const importing = start(["import", file, "--url", server.url, "--template", "plain", "--component", "i"], {});
  const exited = new Promise((resolve) => importing.on("exit", resolve));
  expect(String(await new Promise((resolve) => importing.stderr.once("data", resolve)))).toContain("busy");
  await server.ddl("ALTER TABLE slow DROP SCRIPT s");
  expect(await exited).toBe(0);
  expect(await server.read("plain/i/v")).toEqual([[Date.UTC(2025, 5), 7]]);
});
