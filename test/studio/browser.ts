import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { chromium, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 720 };

/** Gives the way to open a page of the server at `url`. The test fails if the page logs an error, or loads from elsewhere. */
export async function browserOn(url: string, expectedError?: RegExp) {
  const executablePath = process.env.CHROMIUM || execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  afterAll(() => browser.close());
  const { origin } = new URL(url);

  return async (path: string, options = {}) => {
    const page = await browser.newPage({ baseURL: origin, viewport: LAPTOP, ...options });
    page.setDefaultTimeout(30_000);
    const errors: string[] = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("request", (request) => new URL(request.url()).origin !== origin && errors.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(errors.filter((error) => !expectedError?.test(error))).toEqual([]);
    });
    await page.goto(path);
    return page;
  };
}

/** No serious finding of axe, and nothing wider than the window, in light and dark, on a laptop and on a phone. */
export async function expectAccessible(page: Page) {
  await page.evaluate(AXE);
  for (const [colorScheme, size] of [
    ["dark", PHONE],
    ["light", LAPTOP],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(size.width);
    const { violations } = await page.evaluate("axe.run()");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`)).toEqual([]);
  }
}
