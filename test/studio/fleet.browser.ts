import { afterAll, expect, test } from "vitest";
import { freshServer } from "../support/server.ts";
import { browserOn, expectAccessible } from "./browser.ts";

// Steps so small that a backfill lasts long enough to be seen.
const server = await freshServer({ maxIntervals: 10 });
afterAll(server.stop);
const open = await browserOn(server.url);

const ODD = "<img src=x onerror=alert(1)>/a?b#c";
const IDS = Array.from({ length: 2000 }, (_, index) => `m${index + 1}`);

// Each test builds on the one before.
test("an empty server shows how to begin", async () => {
  const page = await open("/");
  expect(await page.getByRole("link", { name: "Open the editor" }).getAttribute("href")).toBe("/edit");
  await expectAccessible(page);
  await server.ddl(await page.locator("pre").first().innerText());
});

test("a long list is drawn in part, and narrowed by folder and by search", async () => {
  await server.call(
    `mutation ($ids: [String!]!, $odd: String!) {
      componentsCreate(template: "meter", ids: $ids) { count }
      componentsUpdate(template: "meter", updates: [{ id: "m7", name: "Boiler house", folder: "/north/depot" },
        { id: $odd, folder: "/north" }]) { count }
    }`,
    { ids: [...IDS, ODD], odd: ODD },
  );
  const page = await open("/");
  const list = page.getByRole("region", { name: "Components" });
  const names = () => list.locator("strong").allInnerTexts();
  await page.getByText("2,001 components").waitFor();
  await list.press("End");
  await expect.poll(async () => (await names()).slice(-2), { timeout: 10_000 }).toEqual(["m2000", ODD]);
  expect((await names()).length).toBeLessThan(50);
  await list.getByRole("link", { name: "m1999" }).click();
  await page.getByRole("heading", { name: "meter / m1999" }).waitFor();
  await page.goBack();
  await list.getByRole("link", { name: "m1999" }).waitFor();

  await page.getByRole("link", { name: "north 2" }).click();
  await page.getByRole("link", { name: "depot 1" }).waitFor();
  await expect.poll(names, { timeout: 10_000 }).toEqual(["Boiler house", ODD]);
  await expectAccessible(page);
  await page.getByRole("searchbox").pressSequentially("ILER h");
  await expect.poll(names, { timeout: 10_000 }).toEqual(["Boiler house"]);
  expect(new URL(page.url()).search).toBe("?folder=%2Fnorth&q=ILER+h");
  await page.getByRole("searchbox").fill("a?b#");
  await list.getByRole("link", { name: ODD }).press("Enter");
  await page.getByRole("heading", { name: `meter / ${ODD}` }).waitFor();
});

test("a component shows its streams live, and its links lead both ways", async () => {
  await server.ddl(`CREATE TABLE customer (rate DOUBLE);
    CREATE TABLE pump (kw DOUBLE UNIT 'kW', owner STRING REFERENCES customer,
      ratio DOUBLE DERIVED AS 'r / k' DEPENDS ON (k FROM kw, r VIA owner.customer.rate FILL_FORWARD))`);
  await server.write("pump/p1/owner", [0], ["c1"]);
  const page = await open("/?template=pump&component=p1");
  await page.getByRole("row", { name: "owner c1 Not found" }).waitFor();
  await server.write("customer/c1/rate", [0], [3]);
  await server.write("pump/p1/kw", [1000, 60_000], [0, 2]);
  await page.getByRole("row", { name: "kw 2 kW 1970-01-01 00:01 2 Written" }).waitFor();
  await page.getByRole("row", { name: "ratio 1.5" }).waitFor();
  const stream = page.getByRole("link", { name: "ratio" });
  expect(await stream.getAttribute("href")).toBe("/stream?template=pump&component=p1&stream=ratio");
  await expectAccessible(page);
  await page.getByRole("link", { name: "customer / c1" }).click();
  await page.getByRole("link", { name: "p1" }).click();
  await stream.waitFor();
});

test("the status shows reasons, notices and refusals as they come", async () => {
  const page = await open("/status?template=pump");
  const card = (name) => page.locator("section", { has: page.getByRole("heading", { name }) });
  await card("Results that are not finite").getByRole("link", { name: "pump/p1/ratio" }).waitFor();

  await server.write("pump/p2/owner", [0], ["c1"]);
  await server.ddl("ALTER TABLE pump ADD COLUMN later DOUBLE DERIVED DEPENDS ON (k FROM kw) SCHEDULE 'year'");
  await server.settle();
  await server.write("pump/p1/kw", [120_000], [4]);
  await fetch(new URL("/api/feed?compTmplId=pump&compId=p1&kilowatts=1", server.url), { method: "PUT" });
  const waiting = card("Waiting").getByRole("listitem").filter({ hasText: "pump/p2/ratio" }).first();
  expect(await waiting.innerText()).toContain("pump/p2/kw has no samples");
  expect(await waiting.getByRole("link").getAttribute("href")).toBe("/why?template=pump&component=p2&stream=ratio");
  await card("Refused").getByText("kilowatts").waitFor();
  await expectAccessible(page);

  await page.getByRole("link", { name: "1 Pending" }).click();
  await card("Pending").getByRole("link", { name: "pump/p1/later" }).waitFor();
  await page.getByRole("button", { name: "Clear…" }).click();
  await page.getByRole("button", { name: "Clear all" }).click();
  await page.getByText("No message has been refused.").waitFor();
});

test("the status groups what goes unbilled by cause, and is clear only when nothing does", async () => {
  await server.ddl(`CREATE TABLE tap (litres DOUBLE ROLLUP SUM, flatId STRING REFERENCES flat);
    CREATE TABLE flat (used DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (l VIA tap(flatId).litres FAN SUM))`);
  await server.call(`mutation { componentsCreate(template: "flat", ids: ["f1"]) { count } }`);
  const page = await open("/status?template=tap");
  const card = (name) => page.locator("section", { has: page.getByRole("heading", { name }) });
  const allClear = page.getByText("All clear");
  await allClear.waitFor();

  const taps = Array.from({ length: 10 }, (_, index) => `tap/t${index}`);
  for (const tap of taps) await server.write(`${tap}/litres`, [1000, 2000], [5, 7]);
  await server.write("tap/t0/flatId", [0], ["F1"]);
  const unlinked = card("for want of a link");
  await unlinked.getByText("9 streams").waitFor();
  const mislinked = card("names nobody").getByRole("listitem");
  expect(await mislinked.innerText()).toMatch(/^tap\/t0\/litres.*did you mean `f1`\?.*2 samples from/s);
  expect(await allClear.count()).toBe(0);
  await expectAccessible(page);
  await unlinked.getByRole("button", { name: "Next" }).click();
  await unlinked.getByRole("link", { name: "tap/t9/litres" }).click();
  await page.getByText("tap/t9/flatId has no link").waitFor();
  await page.goBack();

  for (const tap of taps) await server.write(`${tap}/flatId`, [0], ["f1"]);
  await allClear.waitFor();
  expect(await card("link").count()).toBe(0);
});

test("a backfill shows its progress until its work is gone", async () => {
  await server.ddl("CREATE TABLE tank (level DOUBLE)");
  const times = Array.from({ length: 200_000 }, (_, index) => index);
  await server.write("tank/t1/level", times, times);
  const page = await open("/status?template=tank");
  await server.ddl("ALTER TABLE tank ADD COLUMN twice DOUBLE DERIVED AS 'l * 2' DEPENDS ON (l FROM level)");
  const progress = page.getByRole("listitem").filter({ has: page.getByRole("progressbar", { name: "tank.twice" }) });
  expect(await progress.innerText()).toContain("0 of 1 stream done");
  await server.ddl("ALTER TABLE tank DROP COLUMN twice");
  await progress.waitFor({ state: "detached" });
});
