import { afterAll, beforeAll, expect, test } from "vitest";
import { freshServer } from "../support/server.ts";

let server: Awaited<ReturnType<typeof freshServer>>;
const KW = { a: 5, b: -1, c: 5, d: 9 };

beforeAll(async () => {
  server = await freshServer();
  await server.ddl(`CREATE TABLE site (note STRING);
    CREATE TABLE meter (kw DOUBLE, kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM, site STRING REFERENCES site)`);
  await server.call(`mutation {
    meters: componentsCreate(template: "meter", ids: ["none", "a", "b", "c", "d", "50%_x"]) { count }
    sites: componentsCreate(template: "site", ids: ["s1"]) { count }
    componentsUpdate(template: "meter", updates: [{ id: "b", name: "École Nord" }]) { count }
  }`);
  for (const [id, kw] of Object.entries(KW)) await server.write(`meter/${id}/kw`, [1, 2], [100 - kw, kw]);
  await server.write("meter/a/site", [1000, 2000, 3000], ["s1", "ghost", "s1"]);
  await server.write("meter/b/site", [1000, 2500], ["s1", null]);
  const { component } = await server.call(`{ component(template: "site", id: "s1") { uuid } }`);
  await server.write("meter/c/site", [1500], [component.uuid]);
});
afterAll(() => server.stop());

/** Walks a connection one item at a time. */
async function allNodes(query, connectionOf) {
  const nodes = [];
  for (let after = null; ; ) {
    const connection = connectionOf(await server.call(`query ($after: String) { ${query} }`, { after }));
    nodes.push(...connection.nodes);
    if (!connection.pageInfo.hasNextPage) return nodes;
    after = connection.pageInfo.endCursor;
  }
}

const PAGE = "first: 1, after: $after";
const INFO = "pageInfo { hasNextPage endCursor }";

async function ids(filters) {
  const nodes = await allNodes(`components(${filters}, ${PAGE}) { nodes { id } ${INFO} }`, (data) => data.components);
  expect((await server.call(`{ components(${filters}) { totalCount } }`)).components.totalCount).toBe(nodes.length);
  return nodes.map(({ id }) => id).join(" ");
}

test("components are found by name, as plain text in any case", async () => {
  expect(await ids(`name: "éCOLE n"`)).toBe("b");
  expect(await ids(`name: "NO"`)).toBe("none b");
  expect(await ids(`name: "%"`)).toBe("50%_x");
  expect(await ids(`name: "_X"`)).toBe("50%_x");
  expect(await ids(`name: "'\\\\"`)).toBe("");
});

test("components are found by their link at a time", async () => {
  const linkedTo = (id, at) => ids(`linkedTo: { template: "site", component: "${id}", link: "site", at: ${at} }`);
  expect(await linkedTo("s1", 999)).toBe("");
  expect(await linkedTo("s1", 2000)).toBe("b c");
  expect(await linkedTo("s1", null)).toBe("a c");
  expect(await linkedTo("ghost", 2000)).toBe("a");
});

test("components are ordered by a latest value, with those that have none last", async () => {
  expect(await ids(`template: "meter", orderBy: { stream: "kw" }`)).toBe("b a c d none 50%_x");
  expect(await ids(`template: "meter", orderBy: { stream: "kw", descending: true }`)).toBe("d a c b none 50%_x");
  expect(await ids(`template: "meter", name: "no", orderBy: { stream: "kw" }`)).toBe("b none");
});

test("a link's history reads in both directions", async () => {
  const fields = `{ nodes { source { id } target component { id } from to } ${INFO} }`;
  const shown = (nodes) =>
    nodes.map((n) => [n.source.id, n.component?.id ?? `${n.target}?`, Date.parse(n.from), n.to && Date.parse(n.to)]);
  const forward = `component(template: "meter", id: "a") { stream(name: "site") { linkHistory(${PAGE}) ${fields} } }`;
  expect(shown(await allNodes(forward, (data) => data.component.stream.linkHistory))).toEqual([
    ["a", "s1", 1000, 2000],
    ["a", "ghost?", 2000, 3000],
    ["a", "s1", 3000, null],
  ]);
  const reverse = `component(template: "site", id: "s1") { linkedFrom(template: "meter", link: "site", from: 2000, ${PAGE}) ${fields} }`;
  expect(shown(await allNodes(reverse, (data) => data.component.linkedFrom))).toEqual([
    ["b", "s1", 1000, 2500],
    ["a", "s1", 3000, null],
    ["c", "s1", 1500, null],
  ]);
});

const on = (stream, field) =>
  `{ component(template: "meter", id: "a") { stream(name: "${stream}") { ${field} { times values } } } }`;

test("a page holds as many windows as the limit", async () => {
  const { component } = await server.call(
    on("kw", `samples(cycle: "second", function: AVG, fill: true, to: 1e9, first: 550000)`),
  );
  expect(component.stream.samples.values).toHaveLength(550_000);
  expect(component.stream.samples.values.at(-1)).toBe(50);
});

test("a page of calendar windows ends at their limit", async () => {
  const { component } = await server.call(on("kwh", `samples(cycle: "month", gaps: true, from: 0, to: 1e14)`));
  expect(component.stream.samples.times).toHaveLength(10_000);
});

const ELEVEN_FULL_PAGES = Array.from(
  { length: 11 },
  (_, i) => `p${i}: samples(gaps: true, from: 0, to: 1e13, first: 550000)`,
);

test.each([
  [on("kw", `samples(cycle: "hour")`), "BAD_VALUE", "function: LAST"],
  [on("kw", "samples(gaps: true)"), "BAD_VALUE", "need a `cycle`"],
  [on("kw", `samples(cycle: "huor")`), "NOT_FOUND", "did you mean `hour`"],
  [on("kwh", `samples(cycle: "minute")`), "BAD_VALUE", "shorter than"],
  [on("kwh", `samples(cycle: "day", first: 550001)`), "LIMIT_EXCEEDED", "550000"],
  [on("kwh", ELEVEN_FULL_PAGES.join(" { next } ")), "LIMIT_EXCEEDED", "6050000 windows"],
  [on("kwh", `samples(cycle: "month", gaps: true, from: 0, to: 1e14, last: 10001)`), "LIMIT_EXCEEDED", "10000"],
  [on("kwh", "samples(last: 0)"), "BAD_VALUE", "`last` is 0"],
  [on("site", `samples(cycle: "day", function: SUM)`), "BAD_VALUE", "needs numbers"],
  [on("site", "downsampled(width: 10)"), "BAD_VALUE", "no peaks"],
  [on("kw", "downsampled(width: 10001)"), "LIMIT_EXCEEDED", "10000"],
  [`{ components(orderBy: { stream: "kw" }) { totalCount } }`, "BAD_VALUE", "needs a `template`"],
  [
    `{ components(template: "meter", orderBy: { stream: "kw" }, after: "7") { totalCount } }`,
    "BAD_VALUE",
    "not a cursor",
  ],
  [
    `{ components(linkedTo: { template: "site", component: "s1", link: "kw" }) { totalCount } }`,
    "NOT_FOUND",
    "no link `kw`",
  ],
])("refusal %#", async (query, code, message) => {
  await expect(server.call(query)).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
});

test("`skip` jumps into the list of components", async () => {
  const page = (rest) =>
    server.call(`{ components(template: "meter", first: 2, ${rest}) { nodes { id } totalCount } }`);
  expect((await page("skip: 3")).components).toEqual({ nodes: [{ id: "c" }, { id: "d" }], totalCount: 6 });
  expect((await page("skip: 6")).components.nodes).toEqual([]);
  await expect(page("skip: -1")).rejects.toThrow("`skip` is -1");
  await expect(page(`skip: 1, orderBy: { stream: "kw" }`)).rejects.toThrow("page with `after`");
  expect(await server.call(`{ template(name: "meter") { componentCount } }`)).toEqual({
    template: { componentCount: 6 },
  });
});

test("folders are listed a level at a time, with all that is under them counted", async () => {
  await server.call(`mutation {
    meters: componentsUpdate(template: "meter", updates: [{ id: "a", folder: "/n🌲" }, { id: "b", folder: "/n🌲/x/deep" },
      { id: "c", folder: "/n🌲 2" }, { id: "d", folder: "/n🌲/x" }]) { count }
    sites: componentsUpdate(template: "site", updates: [{ id: "s1", folder: "/S" }]) { count }
  }`);
  async function folders(filters) {
    const query = `folders(${filters} ${PAGE}) { nodes { path componentCount } ${INFO} }`;
    return (await allNodes(query, (data) => data.folders)).map((node) => `${node.path}: ${node.componentCount}`);
  }
  expect(await folders("")).toEqual(["/S: 1", "/n🌲: 3", "/n🌲 2: 1"]);
  expect(await folders(`template: "site"`)).toEqual(["/S: 1"]);
  expect(await folders(`parent: "/n🌲/"`)).toEqual(["/n🌲/x: 2"]);
  expect(await folders(`parent: "/n🌲/x/deep"`)).toEqual([]);
  await expect(folders(`parent: "north"`)).rejects.toThrow("a path from the root");
});
