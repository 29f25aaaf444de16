import { afterAll, expect, test } from "vitest";
import { lockedServer, makeKey, revoke, WRONG } from "../keys/locked.ts";
import { browserOn, expectAccessible } from "./browser.ts";

const server = await lockedServer();
afterAll(server.stop);
// The browser itself reports each answer of 401.
const open = await browserOn(server.url, /status of 401/);
await server.write("t/m1/v", [1000], [21]);

async function signIn(page, key: string) {
  await page.getByLabel("Key", { exact: true }).fill(key);
  await page.getByRole("button", { name: "Sign in" }).click();
}

const alert = (page, text: string) => page.getByRole("alert").filter({ hasText: text }).waitFor();

test("signing in leads to the page that was asked for, and signing out forgets the key", async () => {
  const page = await open("/stream?template=t&component=m1&stream=twice");
  const addresses: string[] = [];
  page.on("request", (request) => addresses.push(request.url()));
  page.on("websocket", (socket) => addresses.push(socket.url()));
  await page.getByRole("heading", { name: "Sign in to Headrace" }).waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
  await signIn(page, WRONG);
  await alert(page, "not one of this server's");
  await expectAccessible(page);
  await signIn(page, server.keys.write);
  await alert(page, "needs a key with the scope read");

  await signIn(page, ` ${server.keys.read} `);
  await page.getByRole("heading", { name: /twice/ }).first().waitFor();
  await page.getByText("Live", { exact: true }).waitFor();
  await page.getByText("read (read)").waitFor();
  await expectAccessible(page);

  await page.getByRole("link", { name: "Definitions" }).click();
  await page.getByRole("textbox", { name: "DDL" }).fill("CREATE TABLE other (x DOUBLE)");
  await alert(page, 'needs a key with the scope admin. The key "read" has only read.');

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Sign in to Headrace" }).waitFor();
  expect(await page.evaluate("JSON.stringify([sessionStorage, localStorage, document.cookie])")).not.toContain("hrk_");
  expect(addresses.filter((address) => address.includes("hrk_"))).toEqual([]);
});

test("revoking the key takes the data off the screen", async () => {
  const { id, secret } = await makeKey(server, "ADMIN");
  const page = await open("/");
  await signIn(page, secret);
  await page.getByRole("link", { name: "m1" }).waitFor();
  await page.getByText("Live", { exact: true }).waitFor();
  await revoke(server, id);
  await alert(page, "has been revoked");
  expect(await page.getByRole("link", { name: "m1" }).count()).toBe(0);
});

test("GraphiQL sends the key in its headers, and stores it nowhere", async () => {
  const page = await open(`/graphql?query=${encodeURIComponent("{ currentKey { name } }")}`);
  const result = page.getByRole("region", { name: "Result Window" });
  await page.getByRole("button", { name: "Headers", exact: true }).click();
  await page.getByRole("region", { name: "Headers" }).getByText("Bearer").click();
  await page.keyboard.press("End");
  for (const _ of '" }') await page.keyboard.press("ArrowLeft");
  await page.keyboard.insertText(server.keys.read);
  await page.getByRole("button", { name: /Execute query/ }).click();
  await result.getByText('"read"').waitFor();
  expect(await page.evaluate("JSON.stringify([sessionStorage, localStorage, location.href])")).not.toContain("hrk_");
});
