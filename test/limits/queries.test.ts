import { readdirSync, readFileSync } from "node:fs";
import { getIntrospectionQuery, parse, print, separateOperations } from "graphql";
import { describe, expect, test } from "vitest";
import { ask } from "../../api/client/ask.ts";
import { parseQuery } from "../../api/graphql/document.ts";
import {
  EXPORT_BATCH_STREAMS,
  MAX_DDL_LENGTH,
  MAX_FORMULA_LENGTH,
  MAX_NESTING,
  MAX_QUERY_COST,
  MAX_QUERY_DEPTH,
  MAX_QUERY_LENGTH,
  MAX_QUERY_REPEATS,
  MAX_QUERY_TOKENS,
  MAX_SUBSCRIPTIONS,
} from "../../api/limits.ts";
import { listOf } from "../support/random.ts";
import { overSse, socketClient } from "../support/subscriptions.ts";
import { cappedServer, outcomeOf, over } from "./capped.ts";

const server = await cappedServer();
await server.ddl(`CREATE TABLE meter (v DOUBLE); CREATE TABLE wide (${listOf(500, (i) => `c${i} DOUBLE`)})`);
await server.write("meter/m/v", [0], [1]);
await server.write("wide/w/c0", [0], [1]);

const ANSWER = { __typename: "Query" };
const overHttp = (query: string) => server.call(query).catch(({ code, message }) => ({ code, message }));
const overWebSocket = (query: string) =>
  socketClient(server.url)
    .iterate({ query })
    .next()
    .then(
      ({ value }) => outcomeOf(value),
      (errors) => outcomeOf({ data: null, errors }),
    );

function nested(depth: number) {
  const fields = listOf(depth - 2, (i) => (i % 2 ? "component" : 'stream(name: "v")'));
  return `{ __typename component(template: "meter", id: "m") { ${fields.map((field) => `${field} {`).join("")} name ${"}".repeat(depth)}`;
}

describe.each([
  ["HTTP", overHttp],
  ["a WebSocket", overWebSocket],
])("over %s", (_, send) => {
  test("MAX_QUERY_DEPTH", async () => {
    expect(await send(nested(MAX_QUERY_DEPTH))).toMatchObject(ANSWER);
    expect(await send(nested(MAX_QUERY_DEPTH + 1))).toEqual(over("MAX_QUERY_DEPTH"));
    expect(await send("{a".repeat(MAX_QUERY_TOKENS / 2))).toEqual(over("MAX_QUERY_DEPTH"));
    expect(await send(`{ a(b: ${"[".repeat(MAX_QUERY_TOKENS / 2)}`)).toEqual(over("MAX_QUERY_DEPTH"));
  });

  test("MAX_QUERY_TOKENS", async () => {
    // There are 24 tokens around the list's items.
    const query = (count: number) =>
      `mutation { __typename componentsDelete(template: "meter", ids: [${'"x" '.repeat(count - 24)}]) @skip(if: true) { count } }`;
    expect(await send(query(MAX_QUERY_TOKENS))).toEqual({ __typename: "Mutation" });
    expect(await send(query(MAX_QUERY_TOKENS + 1))).toEqual(over("MAX_QUERY_TOKENS"));
  });

  test("MAX_QUERY_REPEATS", async () => {
    const most = Math.floor((1 + Math.sqrt(1 + 8 * MAX_QUERY_REPEATS)) / 2);
    const repeating = (count: number) => `{ ${"__typename ".repeat(count)} }`;
    expect(await send(repeating(most))).toEqual(ANSWER);
    expect(await send(repeating(most + 1))).toEqual(over("MAX_QUERY_REPEATS"));
  });

  test("MAX_QUERY_COST, which lists and fragments multiply", async () => {
    const names = listOf(MAX_QUERY_COST / 500 - 1, (i) => `n${i}: name`);
    const columns = (more: string) => `{ template(name: "wide") { columns { name ${more} ${names} } } }`;
    expect((await send(columns(""))).template.columns).toHaveLength(500);
    expect(await send(columns("type"))).toEqual(over("MAX_QUERY_COST"));
    const cubed = `{ component(template: "wide", id: "w") { ${"streams { component { ".repeat(4)} id ${"}".repeat(10)}`;
    expect(await send(cubed)).toEqual(over("MAX_QUERY_COST"));
    const tenfold = (i: number) => listOf(10, (j) => `s${j}: stream(name: "v") { component { ...f${i + 1} } }`);
    const fragments = listOf(12, (i) => `fragment f${i} on Component { ${i < 11 ? tenfold(i) : "id"} }`);
    expect(await send(`{ component(template: "meter", id: "m") { ...f0 } } ${fragments}`)).toEqual(
      over("MAX_QUERY_COST"),
    );
    expect(await send("{ ...a } fragment a on Query { ...a }")).toMatchObject({ code: "BAD_VALUE" });
  });
});

test("MAX_QUERY_LENGTH", async () => {
  expect(await overHttp("{ __typename }".padEnd(MAX_QUERY_LENGTH))).toEqual(ANSWER);
  expect(await overHttp("{ __typename }".padEnd(MAX_QUERY_LENGTH + 1))).toEqual(over("MAX_QUERY_LENGTH"));
});

test("each event of a subscription has the whole of the cost to itself", async () => {
  const names = listOf(0.6 * (MAX_QUERY_COST / 500), (i) => `n${i}: name @skip(if: true)`);
  const query = `subscription { sampleUpdates(template: "wide") { from stream { component { streams { ${names} } } } } }`;
  const events = await overSse(server.url, query);
  for (const second of [1, 2]) {
    await server.write("wide/w/c0", [second * 1000], [1]);
    expect(await events.next()).toMatchObject({ from: `1970-01-01T00:00:0${second}Z` });
  }
  events.close();
});

test("our own queries are well inside", async () => {
  const studio = new URL("../../studio/", import.meta.url);
  const files = readdirSync(studio, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".graphql"));
  const operations = separateOperations(parse(files.map((name) => readFileSync(new URL(name, studio))).join("\n")));
  const introspection = getIntrospectionQuery({ specifiedByUrl: true, inputValueDeprecation: true });
  const queries = [introspection, ...Object.values(operations).map(print)];
  const refs = listOf(EXPORT_BATCH_STREAMS, () => ({ template: "meter", component: "m", stream: "v" }));
  const call = (query, variables) => server.call(queries[queries.push(query) - 1], variables);
  await ask({ call }, refs, (ref) => ({ ref, field: "samples { times values next }", variables: {} }));
  expect(queries.length).toBeGreaterThan(20);
  const half = MAX_QUERY_DEPTH / 2;
  for (const query of queries) {
    expect(parse(query).tokenCount).toBeLessThan(MAX_QUERY_TOKENS / 4);
    // It still passes at half the depth further down.
    const [operation, ...fragments] = parse(query).definitions.toSorted((a, b) => b.kind.localeCompare(a.kind));
    parseQuery(`${"{a".repeat(half)} ${print(operation.selectionSet)} ${"}".repeat(half)} ${fragments.map(print)}`);
  }
  expect(await overHttp(introspection)).toHaveProperty("__schema.types");
});

test("MAX_DDL_LENGTH, MAX_FORMULA_LENGTH and MAX_NESTING", async () => {
  await server.ddl("CREATE TABLE t (v DOUBLE)");
  const derived = (formula: string, source = "FROM v") =>
    `CREATE TABLE t (v DOUBLE, up STRING REFERENCES meter, d DOUBLE DERIVED AS '${formula}' DEPENDS ON (x ${source}))`;
  const cases = [
    ["MAX_DDL_LENGTH", MAX_DDL_LENGTH, (size) => derived("x").padEnd(size)],
    ["MAX_FORMULA_LENGTH", MAX_FORMULA_LENGTH, (size) => derived(`x${"+x".repeat(size / 2 - 1)}`.padEnd(size))],
    ["MAX_NESTING", MAX_NESTING, (size) => derived(`${"abs(".repeat(size)}x${")".repeat(size)}`)],
    ["MAX_NESTING", MAX_NESTING, (size) => derived(`${"-".repeat(size)}x`)],
  ] as const;
  for (const [name, limit, ddlOf] of cases) {
    await expect(server.ddl(ddlOf(limit + 1).replace("TABLE t", "TABLE u"))).rejects.toMatchObject({
      ...over(name),
      details: { line: 1 },
    });
    expect(await server.ddl(`DROP TABLE t; ${ddlOf(limit)}`.slice(0, MAX_DDL_LENGTH))).toBe(2);
  }
  const selects = `VIA ${"(SELECT up FROM meter WHERE up IN ".repeat(10_000)}`;
  await expect(server.ddl(derived("x", selects))).rejects.toMatchObject(over("MAX_NESTING"));
});

test("MAX_SUBSCRIPTIONS, over both transports together", async () => {
  const client = socketClient(server.url);
  const query = 'subscription { sampleUpdates(template: "meter") { from } }';
  const failures = [];
  const sink = { next: (result) => failures.push(result), error: (error) => failures.push(error), complete() {} };
  const [leave] = listOf(MAX_SUBSCRIPTIONS, () => client.subscribe({ query }, sink));
  const untilHeard = () => client.iterate({ query: "{ __typename }" }).next();
  await untilHeard();
  expect(failures).toEqual([]);
  expect(await overWebSocket(query)).toEqual(over("MAX_SUBSCRIPTIONS"));
  expect(await (await overSse(server.url, query)).next()).toEqual(over("MAX_SUBSCRIPTIONS"));
  leave();
  await untilHeard();
  const events = await overSse(server.url, 'subscription { sampleUpdates(template: "wide") { from } }');
  await server.write("wide/w/c1", [0], [1]);
  expect(await events.next()).toEqual({ from: "1970-01-01T00:00:00Z" });
});
