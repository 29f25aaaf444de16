import { expect, onTestFinished, test } from "vitest";
import { headrace } from "../support/command.ts";
import { freshServer, refOf } from "../support/server.ts";

test("the command explains a row, and the API drills into it and previews a change", async () => {
  const { url, call, ddl, write, settle, stop } = await freshServer();
  onTestFinished(stop);
  const cost = (formula: string) => `cost DOUBLE DERIVED AS '${formula}' DEPENDS ON (k FROM kwh, r VIA plan.plan.rate)`;
  await ddl(`CREATE TABLE plan (rate DOUBLE);
    CREATE TABLE home (kwh DOUBLE, plan STRING REFERENCES plan, ${cost("k * r")})`);
  await write("plan/p/rate", [0], [3]);
  await write("home/h/plan", [0], ["p"]);
  await write("home/h/kwh", [60_000], [2]);
  await settle();

  const explain = (path: string, ...rest: string[]) =>
    headrace(["explain", path, "--at", "1970-01-01 00:05", "--url", url, ...rest]);
  const { stdout } = await explain("home/h/cost");
  expect(stdout).toMatch(/^home\/h\/cost at 1970-01-01T00:01:00\S* = 6\n/);
  expect(stdout).toMatch(/plan\/p\/rate = 3 {2}\(filled from the sample at 1970.*\n +home\/h\/plan -> p from 1970/);
  expect(stdout).toContain("Formula\n  k * r = 6");
  expect(JSON.parse((await explain("home/h/cost", "--json")).stdout)).toMatchObject({ value: 6, gap: null });
  expect(await explain("home/h/kwh")).toMatchObject({ code: 1, stderr: expect.stringContaining("not derived") });

  const query = `query($ref: StreamRef!, $sql: String!) {
    stream(ref: $ref) { derivation { drillInto { times result variables { name values } next } } }
    preview(sql: $sql, template: "home", stream: "cost", components: ["h"]) { rows { result } stored changed }
  }`;
  const sql = `ALTER TABLE home ALTER COLUMN ${cost("k + r")}`;
  expect(await call(query, { ref: refOf("home/h/cost"), sql })).toMatchObject({
    stream: { derivation: { drillInto: { times: [0, 60_000], result: [null, 6], next: null } } },
    preview: [{ rows: { result: [null, 5] }, stored: [null, 6], changed: 1 }],
  });
});
