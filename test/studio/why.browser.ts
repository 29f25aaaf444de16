import { afterAll, expect, test } from "vitest";
import { freshServer, refOf } from "../support/server.ts";
import { browserOn, expectAccessible } from "./browser.ts";

const HOUR = 3_600_000;
const START = Date.UTC(2025, 0);
const HOSTILE = "<img src=x onerror=alert(1)>/a?b#c";
const hours = (count: number) => Array.from({ length: count }, (_, hour) => START + hour * HOUR);
const why = (path: string, more = {}) => `/why?${new URLSearchParams({ ...refOf(path), ...more })}`;

const server = await freshServer();
afterAll(server.stop);
const open = await browserOn(server.url);

await server.ddl(`
  CREATE TABLE meter (
    kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM UNIT 'kWh',
    customerId STRING REFERENCES customer,
    cost DOUBLE ROLLUP SUM DERIVED AS 'kwh * rate'
      DEPENDS ON (kwh FROM kwh, rate VIA customerId.customer.rate FILL_FORWARD)
  );
  CREATE TABLE customer (
    rate DOUBLE,
    bill DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED AS 'cost' DEPENDS ON (cost VIA meter(customerId).cost FAN SUM)
  );
  CREATE TABLE site (
    own DOUBLE,
    parentId STRING REFERENCES site,
    total DOUBLE DERIVED AS 'own + below' DEPENDS ON (own FROM own, below VIA site(parentId).total FAN SUM FILL_FORWARD DEFAULT 0)
  );
  CREATE TABLE tank (
    level DOUBLE,
    share DOUBLE DERIVED AS 'lookup("sizes", "tank") / (x + 1)' DEPENDS ON (x FROM level),
    running DOUBLE DERIVED AS 'x + before' DEPENDS ON (x FROM level, before FROM running OFFSET -1 DEFAULT 0),
    SCRIPT watch LANGUAGE js OUTPUTS (alarm BOOLEAN, twice DOUBLE) DEPENDS ON (x FROM level)
      AS $$ alarm = x > 2; twice = 2 * x; $$,
    SCRIPT change LANGUAGE js SERIES PAGE 'day' OUTPUTS (rise DOUBLE) DEPENDS ON (x FROM level)
      AS $$ rise = { times: x.times.slice(1), values: x.values.slice(1).map((value, i) => value - x.values[i]) }; $$
  );`);
await server.call(`mutation { referenceLoad(map: "sizes", effectiveAt: 0, entries: { tank: 12 }) { count } }`);
await server.write("tank/t/level", hours(3), [1, -1, 5]);
await server.write("customer/c1/rate", [START], [0.5]);
await server.write("meter/m1/customerId", [START], ["c1"]);
await server.write("meter/m1/kwh", hours(48), [...Array(48).keys()]);
await server.settle();

const region = (page, name: string) => page.getByRole("region", { name, exact: true });
const expectText = (locator, text: string) => expect.poll(() => locator.innerText()).toContain(text);

test("a bill leads through its window and a member's row to the written sample", async () => {
  const page = await open(why("customer/c1/bill"));
  const [rows, explanation] = [region(page, "Rows"), region(page, "Explanation")];
  await rows.getByRole("button", { name: "2025-01-02 00:00" }).press("Enter");
  await expectText(explanation, "426");
  await expectText(explanation, "meter/m1/customerId → c1 since 2025-01-01 00:00");
  await expectAccessible(page);

  await explanation.getByRole("link", { name: "meter/m1/cost" }).click();
  await expectText(rows, "Only from 2025-01-02 00:00 to 2025-01-03 00:00");
  await rows.getByRole("button", { name: "Later" }).click();
  await expectText(rows, "2025-01-02 23:00");
  await rows.getByRole("button", { name: "Earlier" }).click();
  await rows.getByRole("cell", { name: "13.5" }).click();
  await expectText(explanation, "Filled from the sample of 2025-01-01 00:00");

  await explanation.getByRole("link", { name: "meter/m1/kwh" }).click();
  await expectText(explanation, "27 kWh in the hour of 2025-01-02 03:00");
  await expectText(region(page, "Dependents"), "meter/m1/cost");
  await server.write("meter/m1/kwh", [START + 27 * HOUR], [99]);
  await expectText(explanation, "99 kWh");
});

test("the tree opens down to the blocker, and clears when it is written", async () => {
  await server.write("meter/m2/customerId", [START], ["c2"]);
  await server.write("meter/m2/kwh", hours(24), Array(24).fill(1));
  await server.call(`mutation { componentsCreate(template: "customer", ids: ["c2"]) { count } }`);
  await server.settle();
  const page = await open(why("customer/c2/bill"));
  const tree = region(page, "Precedents");
  await expectText(tree.getByRole("row", { name: "Blocker" }), "customer/c2/rate");
  await expectText(tree, "has no samples");
  await expectText(tree.getByRole("row", { name: "VIA customerId.customer.rate" }), "Linked");
  await expectAccessible(page);

  await server.write("customer/c2/rate", [START], [2]);
  await expect.poll(() => tree.innerText()).not.toContain("Blocker");
  await expectText(region(page, "Rows"), "48");
  await page.getByRole("button", { name: "Re-derive" }).click();
  await page.getByText("Queued to derive again.").waitFor();
});

test("a large fan-in is paged, and its names stay text", async () => {
  const series = [...Array(11).keys(), HOSTILE].flatMap((id) => [
    { ref: { template: "site", component: `${id}`, stream: "parentId" }, times: [START], values: ["top"] },
    { ref: { template: "site", component: `${id}`, stream: "own" }, times: [START], values: [1] },
  ]);
  for (const one of series) {
    await server.call("mutation ($one: SeriesInput!) { samplesWrite(series: [$one]) { count } }", { one });
  }
  await server.write("site/top/own", [START], [1]);
  await server.settle();
  const page = await open(why("site/top/total", { at: START }));
  await expectText(region(page, "Precedents"), "1 to 10 of 12");
  await page.getByRole("button", { name: "Next targets of below" }).click();
  await expectText(region(page, "Precedents"), `site/${HOSTILE}/total`);
  await page.getByRole("button", { name: "Show more members" }).click();
  await region(page, "Explanation")
    .getByRole("link", { name: `site/${HOSTILE}/total` })
    .click();
  await expectText(region(page, "Explanation"), "Default");
  await expectText(page.getByRole("heading", { level: 1 }), HOSTILE);
  await expectAccessible(page);
});

test("a failed script beyond the first page of a fan-in is still shown as the blocker", async () => {
  await server.ddl(`
    CREATE TABLE pump (
      flow DOUBLE, plantId STRING REFERENCES plant,
      SCRIPT guard LANGUAGE js OUTPUTS (checked DOUBLE) DEPENDS ON (x FROM flow)
        AS $$ if (x < 0) throw new Error("it runs backwards"); checked = x; $$
    );
    CREATE TABLE plant (
      size DOUBLE,
      flow DOUBLE DERIVED DEPENDS ON (x VIA pump(plantId).checked FAN SUM FILL_FORWARD)
    );`);
  await server.write("plant/p/size", [START], [1]);
  for (let pump = 1; pump <= 11; pump++) {
    await server.write(`pump/${pump}/plantId`, [START], ["p"]);
    await server.write(`pump/${pump}/flow`, [START], [10 - pump]);
  }
  await server.settle();
  const page = await open(why("plant/p/flow"));
  await expectText(region(page, "Precedents").getByRole("row", { name: "Blocker" }), "pump/11/checked");
  await page.getByRole("link", { name: "Open the blocker" }).click();
  await expectText(region(page, "Derivation"), "Script guard (js)");
  await expectText(region(page, "Derivation"), "it runs backwards");
});

test("a loop of links is shown once, with its error", async () => {
  for (const [site, parent] of ["ab", "ba"]) {
    await server.write(`site/${site}/own`, [START], [1]);
    await server.write(`site/${site}/parentId`, [START], [parent]);
  }
  await server.settle();
  const page = await open(why("site/a/total"));
  await expectText(region(page, "Derivation"), "form a loop");
  await page.getByRole("button", { name: "Precedents of site/b/total" }).click();
  await expectText(region(page, "Precedents"), "Already shown above");
});

test("a notice leads to its gap, with the parts and lookups; a running total to its earlier row", async () => {
  const page = await open(why("tank/t/share"));
  const explanation = region(page, "Explanation");
  await page.getByRole("link", { name: "Explain the first" }).click();
  await expectText(explanation, "Gap at 2025-01-01 01:00");
  await expectText(explanation, "Not finite");
  await expectText(explanation, "From the load of 1970-01-01 00:00");
  await expectAccessible(page);

  await page.goto(why("tank/t/running", { at: START + 2 * HOUR }));
  await explanation.getByRole("link", { name: "earlier row" }).click();
  await expectText(explanation, "0 at 2025-01-01 01:00");
});

test.each([
  ["twice", "10 at 2025-01-01 02:00", "twice = 2 * x"],
  ["rise", "6 at 2025-01-01 02:00", "x.times.slice(1)"],
])("the script's output %s leads to its input's sample", async (output, result, code) => {
  const page = await open(why(`tank/t/${output}`, { at: START + 2 * HOUR }));
  const explanation = region(page, "Explanation");
  await expectText(region(page, "Derivation"), code);
  await expectText(explanation, result);
  await explanation.getByRole("link", { name: "tank/t/level" }).click();
  await expectText(explanation, "5 at 2025-01-01 02:00");
});
