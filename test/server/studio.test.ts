import { afterAll, expect, test } from "vitest";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);

const get = (path, options = {}) => fetch(new URL(path, server.url), options);

test.each(["/", "/status", "/stream?template=meter", "/why", "/edit"])(
  "%s is the studio, under a strict policy",
  async (path) => {
    const response = await get(path);
    expect([response.status, response.headers.get("content-type")]).toEqual([
      200,
      expect.stringContaining("text/html"),
    ]);
    expect(await response.text()).toContain('<div id="studio">');
    const policy = response.headers.get("content-security-policy").split("; ");
    expect(policy).toEqual(
      expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]),
    );
    expect(policy.filter((directive) => !/^\S+ '(none|self|script)'$/.test(directive))).toEqual([]);
  },
);

test("all that the page loads comes from this server, and may be cached", async () => {
  const paths = [...(await (await get("/")).text()).matchAll(/(?:src|href)="([^"]+)"/g)].map((match) => match[1]);
  expect(paths.length).toBeGreaterThan(1);
  for (const path of paths) {
    expect(path).toMatch(/^\/assets\//);
    const { status, headers } = await get(path, { method: "HEAD" });
    expect([status, headers.get("cache-control")]).toEqual([200, expect.stringContaining("immutable")]);
  }
});

test.each(["/other", "/status/more", "/package.json", "/assets/nothing.js", "/assets/..%2f..%2fapi/limits.js"])(
  "there is nothing at %s",
  async (path) => expect((await get(path)).status).toBe(404),
);

test("the studio takes no POST", async () => {
  const response = await get("/", { method: "POST", headers: { "content-type": "application/json" }, body: "{}" });
  expect(response.status).toBe(404);
});
