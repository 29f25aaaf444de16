import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { headrace } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);

function load(name, content, ...args) {
  const file = join(emptyFolder(), name);
  writeFileSync(file, content);
  return reference("load", file, "--effective-at", "2025-04-01", ...args);
}
const reference = (...args) => headrace(["reference", ...args, "--url", server.url]);
const lookUp = async (map, ...keys) =>
  (
    await server.call("query ($map: String!, $keys: [String!]!) { referenceLookup(map: $map, keys: $keys) }", {
      map,
      keys,
    })
  ).referenceLookup;

test("a map is loaded under its file's name, listed and deleted", async () => {
  const { stdout } = await load("tariff.json", '{"__proto__": 1, "night": {"rate": 0.09}}', "--zone", "Europe/London");
  expect(stdout).toBe('Loaded 2 keys of the map "tariff", effective at 2025-03-31T23:00:00Z.\n');
  expect(await lookUp("tariff", "__proto__", "night", "day")).toEqual([1, { rate: 0.09 }, null]);
  expect((await reference("list", "--map", "tariff")).stdout).toMatch(/^map,.*\ntariff,2025-03-31T23:00:00Z,2,\S+\n$/);
  expect((await reference("delete", "--map", "tariff", "--effective-at", "2025-03-31T23:00Z")).code).toBe(0);
  expect(await lookUp("tariff", "night")).toBeNull();
});

test("a CSV file's values are numbers only if all are", async () => {
  await load("rates.csv", "key,value\n007,1.5\n__proto__,-2E3\nnone,\n");
  expect(await lookUp("rates", "007", "__proto__", "none", "key")).toEqual([1.5, -2000, null, null]);
  await load("any.csv", "a;12\nb;007\n", "--map", "codes", "--no-header");
  expect(await lookUp("codes", "a", "b")).toEqual(["12", "007"]);
});

test.each([
  ["bad.csv", "a,1\nb,2\n", "line 1: the first row looks like an entry"],
  ["bad.csv", "k,v\na,1\na,2\n", 'line 3: the key "a" comes twice'],
  ["bad.csv", "k,v\na,1,2\n", "line 2: it has 3 cells"],
  ["bad.json", '{"a": 1e999}', 'the value of the key "a" does not fit'],
  ["bad.json", "{", "is not JSON"],
])("%s holding %j is refused", async (name, content, message) => {
  expect(await load(name, content)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(await lookUp("bad", "a")).toBeNull();
});
