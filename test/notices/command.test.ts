// Notices as the API and the command give them.
import { expect, onTestFinished, test, vi } from "vitest";
import { tellStory } from "../../api/cli/demo/story.ts";
import { connect } from "../../api/client/client.ts";
import { EXAMPLE_NAMES, type ExampleName, loadExample } from "../../examples/load.ts";
import { headrace } from "../support/command.ts";
import { freshServer } from "../support/server.ts";
import { hours } from "./scene.ts";

async function served() {
  const server = await freshServer();
  onTestFinished(server.stop);
  const run = async (...args: string[]) => {
    await server.settle();
    return (await headrace([...args, "--url", server.url])).stdout;
  };
  return { ...server, run };
}

const ALL_CLEAR = "All clear: no stream is stuck, and there is no notice.";

test("`status` groups notices by cause, and is clear only once they are gone", async () => {
  const { ddl, write, call, run } = await served();
  await ddl(`CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM, customerId STRING REFERENCES customer);
    CREATE TABLE customer (rate DOUBLE,
      bill DOUBLE DERIVED AS 'k * r' DEPENDS ON (k VIA meter(customerId).kwh FAN SUM, r FROM rate FILL_FORWARD))`);
  await call(`mutation { componentsCreate(template: "customer", ids: ["c1"]) { count } }`);
  const meters = ["m1", "m2", "m3", "m4"];
  for (const id of meters) await write(`meter/${id}/kwh`, hours(0, 1), [1, 2]);
  await write("meter/m4/customerId", hours(0), ["c1"]);

  const range = "from 2025-06-01T00:00:00Z to 2025-06-01T02:00:00Z";
  expect((await run("status", "--limit", "2")).split("\n").slice(5)).toEqual([
    "",
    "Notices of NO_VALUE_YET, on 1 stream",
    "  customer/c1/bill",
    expect.stringContaining(`2 rows ${range}: \`r\` reads customer/c1/rate, which has no value`),
    "",
    "Notices of LEFT_OUT_NO_LINK, on 3 streams",
    "  meter/m1/kwh",
    expect.stringContaining(`2 samples ${range}: meter/m1/customerId has no link`),
    "  meter/m2/kwh",
    expect.stringContaining("meter/m2/customerId has no link"),
    "  … and 1 more",
    "",
  ]);
  expect(JSON.parse(await run("status", "--json", "--template", "meter", "--limit", "1"))).toMatchObject({
    noticeCounts: { LEFT_OUT_NO_LINK: 3 },
    notices: [{ stream: "meter/m1/kwh", cause: "LEFT_OUT_NO_LINK", count: 2 }],
    moreNotices: true,
    allClear: false,
  });
  expect(await run("why", "meter/m1/kwh")).toContain("└─ notice: 2 samples");

  for (const id of meters) await write(`meter/${id}/customerId`, hours(0), ["c1"]);
  await write("customer/c1/rate", hours(1), [3]);
  expect(await run("why", "customer/c1/bill")).toContain("Nothing holds it up, but see the notices above.");
  await write("customer/c1/rate", hours(0), [3]);
  expect(await run("status")).toContain(ALL_CLEAR);
});

test("the examples and the demo leave no notice", async () => {
  const { url, run } = await served();
  for (const name of EXAMPLE_NAMES) await loadExample(connect(url), name as ExampleName);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  await tellStory(url, 10).finally(() => log.mockRestore());
  const { noticeCounts, notices, definitionNotices } = JSON.parse(await run("status", "--json"));
  expect({ noticeCounts, notices, definitionNotices }).toEqual({
    noticeCounts: {},
    notices: [],
    definitionNotices: [],
  });
}, 120_000);
