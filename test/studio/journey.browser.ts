// What somebody does in their first minutes with the demo.
import { afterAll, expect, test, vi } from "vitest";
import { tellStory } from "../../api/cli/demo/story.ts";
import { freshServer } from "../support/server.ts";
import { browserOn, expectAccessible } from "./browser.ts";

const server = await freshServer();
afterAll(server.stop);
const open = await browserOn(server.url);

const printing = vi.spyOn(console, "log").mockImplementation(() => {});
await tellStory(server.url, 4);
printing.mockRestore();

const JULY = 6;
const link = (within, name) => within.getByRole("link", { name, exact: true });
const button = (within, name) => within.getByRole("button", { name, exact: true });
const region = (page, name) => page.getByRole("region", { name, exact: true });
const expectText = (locator, text) => expect.poll(() => locator.innerText()).toContain(text);
const summaryOf = (page) => page.getByRole("img", { name: /^Chart of/ }).getAttribute("aria-label");
const bills = async (customer) => (await server.read(`customer/${customer}/bill`)).map(([, amount]) => amount);
const shown = (amount) => Number(amount.toPrecision(12));

async function openFromFleet(component: string, stream: string) {
  const page = await open("/");
  await link(region(page, "Components"), new RegExp(`^${component} `)).click();
  await link(page.getByRole("rowheader"), stream).click();
  return page;
}

test("a backdated move changes both customers' charts, and a point explains it", async () => {
  const customers = ["c1", "c2"];
  const before = await Promise.all(customers.map(bills));
  const charts = await Promise.all(customers.map((customer) => openFromFleet(customer, "bill")));
  async function expectCharted(amounts) {
    for (const [i, page] of charts.entries()) {
      await expect.poll(() => summaryOf(page)).toContain(`last ${shown(amounts[i].at(-1))}.`);
    }
  }
  await expectCharted(before);
  for (const page of charts) await page.evaluate("window.isFirstLoad = true");

  const meter = await openFromFleet("m2", "customerId");
  const form = meter.getByRole("dialog");
  await button(meter, "Move or backdate").click();
  await form.getByLabel("Target").fill("c1");
  await form.getByLabel("From").fill("2025-07-10");
  await form.getByText("As stored, it points at c2 then.").waitFor();
  await button(form, "Move").click();
  await form.waitFor({ state: "detached" });
  await server.settle();

  const after = await Promise.all(customers.map(bills));
  expect(after[0].slice(0, JULY)).toEqual(before[0].slice(0, JULY));
  expect(after[0].at(-1)).toBeGreaterThan(before[0].at(-1));
  expect(after[1].at(-1)).toBeLessThan(before[1].at(-1));
  await expectCharted(after);
  for (const page of charts) expect(await page.evaluate("window.isFirstLoad")).toBe(true);

  const [page] = charts;
  const plot = page.locator(".u-over");
  const { width, height } = await plot.boundingBox();
  await plot.click({ position: { x: (width * (JULY + 0.5)) / 12, y: height / 2 } });
  const explanation = region(page, "Explanation");
  await expectText(explanation, `${shown(after[0][JULY])} from 2025-07-01 00:00 to 2025-08-01 00:00`);
  await expectText(explanation, "meter/m2/customerId → c1 since 2025-07-10 00:00");
  await expectAccessible(page);
  await link(explanation, "meter/m2/cost").click();
  await expectText(region(page, "Rows"), "Only from 2025-07-01 00:00 to 2025-08-01 00:00");
});

test("the status leads to the blocker of a meter that has no readings", async () => {
  await server.write("meter/silent/customerId", [Date.UTC(2025, 0)], ["c2"]);
  await server.settle();
  const page = await open("/");
  await link(region(page, "Components"), /^silent /).waitFor();
  await expectAccessible(page);
  await link(page.getByRole("navigation", { name: "Sections" }), "Status").click();
  await link(page, /silent ?\/ ?cost/).click();
  const tree = region(page, "Precedents");
  await expectText(tree.getByRole("row", { name: "Blocker" }), "meter/silent/kwh");
  await expectText(tree, "meter/silent/kwh has no samples");
  await expectAccessible(page);
});

test("a formula is previewed, and changes the bills only when it is saved", async () => {
  const before = await bills("c1");
  const page = await openFromFleet("c1", "bill");
  await link(page, "Definition").click();
  const editor = page.getByRole("textbox", { name: "DDL" });
  await expectText(editor, "DERIVED AS 'cost'");
  await editor.fill((await editor.innerText()).replace("'cost'", "'cost + 5'"));
  await button(page, "Preview").click();
  await page.getByText("12 changed").waitFor();
  await expectAccessible(page);
  expect(await bills("c1")).toEqual(before);

  await button(page, "Save").click();
  await page.getByText("Saved", { exact: true }).waitFor();
  await server.settle();
  expect(await bills("c1")).toEqual(before.map((amount) => expect.closeTo(amount + 5, 9)));
});
