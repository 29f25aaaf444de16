import { afterAll, expect, test } from "vitest";
import { freshServer } from "../support/server.ts";
import { browserOn, expectAccessible } from "./browser.ts";

const server = await freshServer();
afterAll(server.stop);
const open = await browserOn(server.url);

const HOSTILE = "<img src=x onerror=alert(1)>/a?b#c";
const [JANUARY, DECEMBER] = [Date.UTC(2025, 0), Date.UTC(2025, 11)];
const PATIENT = { timeout: 15_000 };

await server.ddl(`
  CREATE TABLE customer (rate DOUBLE);
  CREATE TABLE meter (
    kwh DOUBLE, spare DOUBLE, customerId STRING REFERENCES customer,
    cost DOUBLE DERIVED AS 'kwh * 2' DEPENDS ON (kwh FROM kwh)
  ) WITH (TIMEZONE_ID = 'Europe/London');
  ALTER TABLE meter ADD SCRIPT echo LANGUAGE js OUTPUTS (copy DOUBLE) DEPENDS ON (x FROM kwh) AS $$
    print("<b>" + x); copy = x;
  $$`);
await server.write("meter/m1/kwh", [JANUARY, DECEMBER], [1, 2]);
await server.write("meter/m1/spare", [JANUARY, DECEMBER], [5, 6]);
await server.write("meter/m1/customerId", [JANUARY, DECEMBER], ["c1", "c3"]);
await server.settle();

const on = (view, stream) => open(`/${view}?template=meter&component=m1&stream=${stream}`);
const button = (within, name) => within.getByRole("button", { name, exact: true });

test("a formula is completed, previewed and saved", async () => {
  const page = await on("edit", "cost");
  const editor = page.getByRole("textbox", { name: "DDL" });
  expect(await editor.textContent()).toContain("ALTER TABLE meter ALTER COLUMN cost DOUBLE DERIVED AS 'kwh * 2'");
  await editor.fill("ALTER TABLE meter ALTER COLUMN cost DOUBLE DEPENDS ON (kwh FROM kwh) DERIVED AS '");
  await editor.pressSequentially("clam");
  await page.getByRole("option", { name: "clamp" }).click();
  await editor.pressSequentially("(kwh * 3, 0, 4)'");
  await page.getByText("Saving derives meter.cost again.").waitFor();
  await editor.press("Tab");
  expect(await page.evaluate("document.activeElement.textContent")).toBe("Save");
  await button(page, "Preview").click();
  await page.getByText("1 changed").waitFor();
  await expectAccessible(page);
  await button(page, "Save").click();
  await page.getByText("Saved", { exact: true }).waitFor();
  await server.settle();
  expect(await server.read("meter/m1/cost")).toEqual([
    [JANUARY, 3],
    [DECEMBER, 4],
  ]);
});

test("a preview warns of a series script whose rows differ with a longer LOOK_BACK", async () => {
  const page = await on("edit", "copy");
  await page.getByRole("textbox", { name: "DDL" }).fill(
    `ALTER TABLE meter ALTER SCRIPT echo LANGUAGE js SERIES OUTPUTS (copy DOUBLE) DEPENDS ON (x FROM kwh)
      AS $$ copy = { times: x.times, values: x.values.map((_, i) => i) } $$`,
  );
  await page.getByText("Saving derives meter.copy again.").waitFor();
  await button(page, "Preview").click();
  await page.getByText("1 row differs: at 2025-12-01T00:00:00Z, `copy` is 1 and not 0").waitFor();
});

test("a script's printed lines are shown, and a mistake is underlined after wide characters", async () => {
  const page = await on("edit", "copy");
  await button(page, "Preview").click();
  await page.getByText("2025-12-01 00:00  <b>2").waitFor();
  await page
    .getByRole("textbox", { name: "DDL" })
    .fill("\nALTER TABLE meter ADD COLUMN x DOUBLE UNIT '💧💧' ROLLUP SUMM");
  expect(await page.locator(".cm-lintRange-error").textContent()).toBe("SUMM");
  expect(await page.getByRole("alert").textContent()).toContain("did you mean `SUM`");
});

test("a sample is corrected and deleted, and dropping its column asks first", async () => {
  const page = await on("stream", "spare");
  const dialog = page.getByRole("dialog");
  await button(page, "Correct a sample").click();
  await dialog.getByText("This replaces 6.").waitFor();
  await dialog.getByLabel("New value").fill("7");
  await button(dialog, "Save").click();
  await button(page, "Delete a sample").click();
  await dialog.getByLabel("Time").fill("2025-01-01");
  await dialog.getByText("This removes the sample 5 at 2025-01-01 00:00.").waitFor();
  await button(dialog, "Delete").click();
  await expect.poll(() => server.read("meter/m1/spare"), PATIENT).toEqual([[DECEMBER, 7]]);

  await page.getByRole("link", { name: "Definition", exact: true }).click();
  await page.getByRole("textbox", { name: "DDL" }).fill("ALTER TABLE meter DROP COLUMN spare");
  await button(page, "Save").click();
  await dialog.getByText("1 sample on 1 component").waitFor();
  expect(await server.read("meter/m1/spare")).toHaveLength(1);
  await button(dialog, "Remove and save").click();
  await page.getByText("There is no column meter.spare.").waitFor();
});

test("the plan shows the rows that a later EFFECTIVE removes, and the samples that a new type hides", async () => {
  const page = await on("edit", "cost");
  await page
    .getByRole("textbox", { name: "DDL" })
    .fill(`ALTER TABLE meter ALTER COLUMN customerId LONG REFERENCES customer;
    ALTER TABLE meter ALTER COLUMN cost DOUBLE DERIVED DEPENDS ON (kwh FROM kwh) EFFECTIVE '2025-06-01'`);
  await button(page, "Save").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("meter.cost before its new EFFECTIVE time: 1 row on 1 component").waitFor();
  await dialog.getByText(/meter.customerId that its new type hides .*: 2 samples on 1 component/).waitFor();
});

test("a link is backdated into a repeated hour, and the later move stays", async () => {
  const page = await on("stream", "customerId");
  const dialog = page.getByRole("dialog");
  await button(page, "Move or backdate").click();
  await dialog.getByLabel("Target").fill(HOSTILE);
  await dialog.getByLabel("From").fill("2025-03-30 01:30");
  await dialog.getByText("skip this time").waitFor();
  await dialog.getByLabel("From").fill("2025-10-26 01:30");
  expect(await button(dialog, "Move").isDisabled()).toBe(true);
  await button(dialog, "2025-10-26 01:30 +00:00").click();
  await dialog.getByText("2025-12-01 00:00 to c3").waitFor();
  await expectAccessible(page);
  await button(dialog, "Move").click();
  await expect
    .poll(() => server.read("meter/m1/customerId"), PATIENT)
    .toEqual([
      [JANUARY, "c1"],
      [Date.UTC(2025, 9, 26, 1, 30), HOSTILE],
      [DECEMBER, "c3"],
    ]);
});
