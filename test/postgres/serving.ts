// A server in this process on a given URL, and what the tests of deployments ask of it.
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { startServer } from "../../api/server/server.ts";
import { clientOf } from "../support/server.ts";

export const TABLE = "CREATE TABLE t (v DOUBLE, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))";

export const eventually = <T>(ask: () => T) => expect.poll(ask, { timeout: 60_000, interval: 100 });

export async function serve(url: string) {
  const logged: string[] = [];
  const log = pino({ level: "warn" }, { write: (line) => logged.push(line) });
  const server = await startServer({ storage: { url }, port: 0, log });
  onTestFinished(server.close);
  const client = clientOf(server.url);
  return {
    ...client,
    logged,
    close: server.close,
    ready: async () => (await fetch(new URL("/ready", server.url))).status,
    /** "stored", or the code with which it was refused. */
    tryWrite: (value: number) =>
      client.write("t/a/v", [value], [value]).then(
        () => "stored",
        (error) => error.code,
      ),
    async expectDerived(...values: number[]) {
      await client.settle();
      expect(await client.read("t/a/twice")).toEqual(values.map((value) => [value, value * 2]));
    },
  };
}
