import { afterAll, beforeAll, expect, test } from "vitest";
import { headrace } from "../support/command.ts";
import { HOUR } from "../support/engine.ts";
import { freshServer, refOf } from "../support/server.ts";

let server: Awaited<ReturnType<typeof freshServer>>;

beforeAll(async () => {
  server = await freshServer();
  await server.ddl(`CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour',
    twice DOUBLE DERIVED AS 'k * 2' DEPENDS ON (k FROM kwh))`);
  for (const id of ["m1", "m2"]) await server.write(`meter/${id}/kwh`, [0, HOUR, 2 * HOUR], [1, 2, 3]);
  await server.settle();
});
afterAll(() => server.stop());

const rederive = (...args: string[]) => headrace(["rederive", ...args, "--url", server.url]);

async function rowsOfLastRun(path: string) {
  const query = "query ($ref: StreamRef!) { stream(ref: $ref) { derivation { lastRun { rows } } } }";
  return (await server.call(query, { ref: refOf(path) })).stream.derivation.lastRun.rows;
}

test("rederive runs a range of one stream, or a whole column", async () => {
  const rows = () => Promise.all(["meter/m1/twice", "meter/m2/twice"].map(rowsOfLastRun));
  const one = await rederive("meter/m1/twice", "--from", "1970-01-01 01:00", "--to", "1970-01-01 02:00");
  expect(one.stdout).toMatch(/^Ran 1 stream again/);
  expect(await rows()).toEqual([1, 3]);
  expect(JSON.parse((await rederive("meter/twice", "--json")).stdout)).toMatchObject({ streams: 2, waited: true });
  expect(await rows()).toEqual([3, 3]);
  expect((await rederive("meter/twice", "--no-wait")).stdout).toBe("Queued 2 streams.\n");
});

test.each([
  ["meter", /names nothing to derive/],
  ["meter/", /names nothing to derive/],
  ["meter/kwh", /kwh/],
  ["meter/m9/twice", /m9/],
])("rederive refuses %s", async (path, message) => {
  expect(await rederive(path)).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
});
