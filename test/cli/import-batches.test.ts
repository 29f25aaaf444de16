import fc from "fast-check";
import { expect, test } from "vitest";
import { createBatches } from "../../api/cli/import/batches.ts";
import { readShortDecimal } from "../../api/cli/import/short-decimal.ts";
import { openSpool } from "../../api/cli/import/spool.ts";

async function spooled(streams, stepMs, fill) {
  const spool = openSpool();
  const batches = createBatches("meter", streams, spool, () => stepMs);
  fill(batches.add);
  batches.flush();
  const requests = [];
  for await (const { body } of spool.requests()) requests.push(JSON.parse(Buffer.from(body)).variables.series);
  spool.close();
  return { requests, ...batches.totals };
}

const ref = (component, stream) => ({ template: "meter", component, stream });

test("only a series with few holes and no repeat is sent by its start", async () => {
  const times = { whole: [10, 20, 30], holed: [10, 20, 40], sparse: [10, 20, 90], repeated: [20, 10, 20] };
  const { requests, repeats } = await spooled(["kwh"], 10, (add) => {
    for (const row of [0, 1, 2]) for (const id in times) add(id, 0, times[id][row], row);
  });
  const values = [0, 1, 2];
  expect(requests).toEqual([
    [
      { ref: ref("whole", "kwh"), start: 10, values },
      { ref: ref("holed", "kwh"), start: 10, values: [0, 1, null, 2], skipNulls: true },
      { ref: ref("sparse", "kwh"), times: times.sparse, values },
      { ref: ref("repeated", "kwh"), times: times.repeated, values },
    ],
  ]);
  expect(repeats).toBe(1);
});

test("numbers and other values keep their order in a series", async () => {
  const values = [1, "9007199254740993", 2.5, { a: [null] }, false];
  const { requests } = await spooled(["unused", "any"], 0, (add) => {
    for (const [time, value] of values.entries()) add("m", 1, time, value);
  });
  expect(requests).toEqual([[{ ref: ref("m", "any"), times: [0, 1, 2, 3, 4], values }]]);
});

test("each batch takes up a series where the last one left it", async () => {
  const rows = 900_000;
  const { requests, samples } = await spooled(["kwh"], 3, (add) => {
    for (let row = 0; row < rows; row++) add(`m${row % 3}`, 0, row, row);
  });
  expect([requests.length, samples]).toEqual([2, rows]);
  for (const meter of [0, 1, 2]) {
    const parts = requests.flat().filter((series) => series.ref.component === `m${meter}`);
    for (const { start, values } of parts) expect(start).toBe(values[0]);
    const values = parts.flatMap((series) => series.values);
    expect([values.length, values.every((value, i) => value === meter + 3 * i)]).toEqual([rows / 3, true]);
  }
});

test("a short decimal is the very number that Number gives", () => {
  const agrees = (text) => Object.is(readShortDecimal(text), Number(text));
  fc.assert(fc.property(fc.stringMatching(/^-?\d{1,6}(\.\d{1,7})?$/), agrees), { seed: 1, numRuns: 5000 });
  for (const text of ["", "-", ".", "-.", "1.2.3", "1,5", "1e3", " 1", "1-", "0.1234567890123456"]) {
    expect(readShortDecimal(text)).toBeNaN();
  }
});
