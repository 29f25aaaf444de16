import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { freshServer } from "../support/server.ts";
import { browserOn, expectAccessible } from "./browser.ts";

const HOUR = 3_600_000;
const START = Date.UTC(2025, 5, 1);
const ODD_NAME = "<img src=x onerror=alert(1)>/a?b#c";
const hours = (count: number) => Array.from({ length: count }, (_, hour) => START + hour * HOUR);

const server = await freshServer();
afterAll(server.stop);
const open = await browserOn(server.url);

await server.ddl(`
  CREATE TABLE meter (
    kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM UNIT 'kWh', customerId STRING REFERENCES customer,
    note STRING, running BOOLEAN, size INTEGER POINT, fast INTEGER INTERVAL BASE_CYCLE 'second'
  ) WITH (TIMEZONE_ID = 'Europe/London');
  CREATE TABLE customer (
    used DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED AS 'k' DEPENDS ON (k VIA meter(customerId).kwh FAN SUM)
  ) WITH (TIMEZONE_ID = 'Europe/London')`);
await server.call(`mutation ($ids: [String!]!) { componentsCreate(template: "customer", ids: $ids) { count } }`, {
  ids: ["c1", ODD_NAME, "even", "odd"],
});
await server.write(
  "meter/m1/kwh",
  hours(120),
  hours(120).map((_, hour) => (hour >= 60 && hour < 70 ? null : hour)),
);
await server.write("meter/m1/customerId", [START], ["c1"]);
await server.settle();

const openStream = (path: string, more = {}) => {
  const [template, component, stream] = path.split("/");
  return open(`/stream?${new URLSearchParams({ template, component, stream, ...more })}`);
};
const chartOf = (page) => page.getByRole("img", { name: /^Chart of/ });
const expectSummary = (page, text) => expect.poll(() => chartOf(page).getAttribute("aria-label")).toContain(text);
const parameter = (page, name) => new URL(page.url()).searchParams.get(name);
const expectHoursShown = (page, count) =>
  expect.poll(() => (parameter(page, "to") - parameter(page, "from")) / HOUR).toBeCloseTo(count, 0);

test("a chart shows gaps in the component's zone, zooms, pans and picks", async () => {
  const page = await openStream("meter/m1/kwh");
  await expectSummary(
    page,
    "110 points from 2025-06-01 01:00 to 2025-06-06 00:00, 1 gap, least 0 kWh, greatest 119 kWh",
  );
  const box = await page.locator(".u-over").boundingBox();
  const moveTo = (hour) => page.mouse.move(box.x + (box.width * hour) / 120, box.y + 50);
  await moveTo(30.8);
  await page.mouse.down();
  await page.mouse.up();
  await expect.poll(() => parameter(page, "at")).toBe(String(START + 30 * HOUR));
  await page.keyboard.press(".");
  await expect.poll(() => parameter(page, "at")).toBe(String(START + 31 * HOUR));

  await page.evaluate("scrollTo(0, 0)");
  await moveTo(12);
  await page.mouse.down();
  await moveTo(52);
  await page.mouse.up();
  await expectHoursShown(page, 40);
  await expectSummary(page, "0 gaps");
  await page.mouse.wheel(0, -200);
  await expectHoursShown(page, 20);
  await page.keyboard.press("+");
  await expectHoursShown(page, 10);
  const from = Number(parameter(page, "from"));
  await page.getByRole("button", { name: "Later" }).click();
  await expect.poll(() => (parameter(page, "from") - from) / HOUR).toBeCloseTo(2.5, 1);
  await moveTo(60);
  await page.keyboard.down("Shift");
  await page.mouse.down();
  await moveTo(90);
  await page.mouse.up();
  await page.keyboard.up("Shift");
  await expect.poll(() => (parameter(page, "from") - from) / HOUR).toBeCloseTo(0, 1);
  await page.getByRole("button", { name: "Show all" }).click();
  await expectSummary(page, "110 points");
  await expectAccessible(page);
});

test("a backdated move changes the chart and its bands, and lights up what was repaired", async () => {
  const page = await openStream("customer/c1/used");
  await expectSummary(page, "last 119.");
  await page.getByText("Live", { exact: true }).waitFor();
  await server.write("meter/m1/customerId", [START + 100 * HOUR], [ODD_NAME]);
  await page.getByText("Repaired 2025-06-05 05:00 to 2025-06-06 01:00").waitFor();
  expect(await page.locator(".mark.lit").count()).toBe(1);
  await expectSummary(page, "last 99.");
  await page.getByTitle("m1, 2025-06-01 01:00 to 2025-06-05 05:00").click();
  await expectSummary(page, "Chart of meter/m1/kwh");
  await page.getByRole("link", { name: ODD_NAME }).click();
  expect(parameter(page, "component")).toBe(ODD_NAME);
});

test("the table pages and picks, and the file holds the shown range with text as text", async () => {
  const notes = hours(60).map((_, hour) => (hour === 1 ? "=1+1" : `note, ${hour}`));
  await server.write("meter/m1/note", hours(60), notes);
  const page = await openStream("meter/m1/note", { view: "table" });
  await page.getByRole("button", { name: "Next", exact: true }).click();
  await page.getByRole("cell", { name: "note, 55" }).click();
  expect(parameter(page, "at")).toBe(String(START + 55 * HOUR));
  expect(await page.getByRole("table", { name: "Samples" }).getByRole("row").count()).toBe(11);
  await expectAccessible(page);

  const part = await openStream("meter/m1/note", { from: START + HOUR, to: START + 3 * HOUR });
  await expectSummary(part, "last note, 3.");
  const [file] = await Promise.all([part.waitForEvent("download"), part.getByText("Download CSV").click()]);
  expect(readFileSync(await file.path(), "utf8")).toBe(
    `time,note\n2025-06-01T02:00:00+01:00,'=1+1\n2025-06-01T03:00:00+01:00,"note, 2"\n`,
  );
});

test("booleans and points are drawn once they have samples", async () => {
  const page = await openStream("meter/m1/running");
  await page.getByText("No samples yet.").waitFor();
  await server.write("meter/m1/running", hours(3), [true, false, true]);
  await expectSummary(page, "3 points from 2025-06-01 01:00 to 2025-06-01 03:00, 0 gaps, last true.");
  await server.write("meter/m1/size", [START], [7]);
  await expectSummary(await openStream("meter/m1/size", { from: START + HOUR, to: START + 2 * HOUR }), "last 7.");
});

test("a link that changed 10,000 times is one band, until it is zoomed into", async () => {
  const targets = hours(10_000).map((_, hour) => (hour % 2 ? "odd" : "even"));
  await server.write("meter/restless/customerId", hours(10_000), targets);
  const page = await openStream("meter/restless/customerId");
  const dense = page.getByRole("button", { name: "Many changes" });
  await dense.waitFor();
  expect(await page.locator(".band").count()).toBe(1);
  await dense.click();
  await expectHoursShown(page, 1200);
  await dense.click();
  await expect.poll(() => page.getByRole("link", { name: "odd" }).count()).toBe(60);
});

test("a large fan-in shows a few lanes, and says what it leaves out", async () => {
  await server.call(`mutation { componentsCreate(template: "customer", ids: ["town"]) { count } }`);
  const series = Array.from({ length: 80 }, (_, i) => ({
    ref: { template: "meter", component: `house${i}`, stream: "customerId" },
    times: [START],
    values: ["town"],
  }));
  await server.call("mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }", { series });
  const page = await openStream("customer/town/used", { from: START, to: START + HOUR });
  await page.getByText("Only the first 50 targets").waitFor();
  expect(await page.locator(".lane").count()).toBe(6);
  await page.getByRole("button", { name: "Show 44 more lanes" }).click();
  expect(await page.locator(".lane").count()).toBe(50);
});

test("opening ten million samples transfers only what the chart can draw", async () => {
  const values = Array.from({ length: 1_000_000 }, (_, second) => second % 977);
  for (let part = 0; part < 10; part++) {
    const ref = { template: "meter", component: "big", stream: "fast" };
    await server.call("mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }", {
      series: [{ ref, start: START + part * 1e9, values }],
    });
  }
  await server.write("meter/big/fast", [START + 7_654_321_000], [5000]);
  const page = await open("/stream");
  const answers: Promise<number>[] = [];
  await page.route("**/graphql", async (route) => {
    const answer = route.fetch();
    answers.push(answer.then(async (response) => (await response.body()).length));
    await route.fulfill({ response: await answer });
  });
  await page.goto("/stream?template=meter&component=big&stream=fast");
  await expectSummary(page, "greatest 5000");
  await page.getByText("10,000,000 samples").waitFor();
  await page.waitForLoadState("networkidle");
  const sizes = await Promise.all(answers);
  await page.unrouteAll({ behavior: "ignoreErrors" });
  // Four samples for each of 1280 pixels. The chart is read again as its subscriptions go live.
  expect(Math.max(...sizes)).toBeLessThan(4 * 1280 * 20);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(500_000);

  const from = START + 7_654_320_000;
  await page.goto(`/stream?template=meter&component=big&stream=fast&from=${from}&to=${from + 3000}`);
  await expectSummary(page, "5 points from 2025-08-28 15:11:59 to 2025-08-28 15:12:03");
});
