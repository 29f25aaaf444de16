import { expect, onTestFinished, test } from "vitest";
import { freshServer, refOf } from "../support/server.ts";

test("a write with `waitMs` returns once its dependents at any depth are derived", async () => {
  const server = await freshServer();
  onTestFinished(server.stop);
  await server.ddl(`CREATE TABLE meter (kwh DOUBLE, twice DOUBLE DERIVED AS 'k * 2' DEPENDS ON (k FROM kwh),
    more DOUBLE DERIVED AS 't + 1' DEPENDS ON (t FROM twice))`);
  const write = async (value: number, waitMs: number | null) => {
    const mutation = `mutation ($series: [SeriesInput!]!, $waitMs: Int) {
      samplesWrite(series: $series, waitMs: $waitMs) { count settled }
    }`;
    const series = [{ ref: refOf("meter/m1/kwh"), times: [0], values: [value] }];
    return (await server.call(mutation, { series, waitMs })).samplesWrite;
  };

  expect(await write(3, 20_000)).toEqual({ count: 1, settled: true });
  expect(await server.read("meter/m1/more")).toEqual([[0, 7]]);
  await expect(write(4, -1)).rejects.toMatchObject({ code: "BAD_VALUE" });
  expect(await server.read("meter/m1/kwh")).toEqual([[0, 3]]);
  expect(await write(5, null)).toEqual({ count: 1, settled: null });
});
