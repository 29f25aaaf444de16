import {
  type GraphQLField,
  getNamedType,
  getNullableType,
  isEnumType,
  isLeafType,
  isListType,
  isNonNullType,
} from "graphql";
import { afterAll, expect, test } from "vitest";
import { MUTATION_SCOPES, QUERY_SCOPES } from "../../api/graphql/access.ts";
import { schema } from "../../api/graphql/schema.ts";
import { MAX_KEY_NAME_LENGTH } from "../../api/limits.ts";
import { clientOf } from "../support/server.ts";
import { overSse, socketClient } from "../support/subscriptions.ts";
import { ask, bearer, device, feed, lockedServer, makeKey, send, UPDATES, WRONG } from "./locked.ts";

const server = await lockedServer();
afterAll(server.stop);
const { url, mqttUrl, keys } = server;

const [mutations, queries] = [schema.getMutationType().getFields(), schema.getQueryType().getFields()];

test("every mutation is classified, and nothing else is", () => {
  expect(Object.keys(MUTATION_SCOPES).sort()).toEqual(Object.keys(mutations).sort());
  expect(Object.keys(queries)).toEqual(expect.arrayContaining(Object.keys(QUERY_SCOPES)));
});

test("whatever takes definitions, and so may run a script, needs admin", () => {
  const takers = Object.values({ ...mutations, ...queries }).filter(({ args }) => args.some((a) => a.name === "sql"));
  expect(takers.map(({ name }) => name)).toEqual(expect.arrayContaining(["ddlApply", "ddlPlan", "preview"]));
  for (const { name } of takers) expect({ ...MUTATION_SCOPES, ...QUERY_SCOPES }[name], name).toEqual(["admin"]);
});

test("the answers that a key for writing gets lead to no data", () => {
  for (const [name, scopes] of Object.entries(MUTATION_SCOPES)) {
    if (scopes.includes("admin") || scopes.includes("read")) continue;
    const fields = Object.values(getNamedType(mutations[name].type).getFields());
    expect(
      fields.filter(({ type }) => !isLeafType(getNamedType(type))),
      name,
    ).toEqual([]);
  }
});

/** The least that passes validation. */
function literalsFor(inputs): string {
  const literalOf = (type) => {
    if (isListType(type) || ["Ids", "Times"].includes(type.name)) return "[]";
    if (isEnumType(type)) return type.getValues()[0].name;
    if (!isLeafType(type)) return `{ ${literalsFor(Object.values(type.getFields()))} }`;
    return { String: '"none"', JSON: "{}", Boolean: "false" }[type.name] ?? "1";
  };
  const needed = inputs.filter(({ type, defaultValue }) => isNonNullType(type) && defaultValue === undefined);
  return needed.map(({ name, type }) => `${name}: ${literalOf(getNullableType(type))}`).join(", ");
}

function callOf(kind: string, { name, args, type }: GraphQLField<unknown, unknown>): string {
  const given = literalsFor(args);
  return `${kind} { alias: ${name}${given && `(${given})`} ${isLeafType(getNamedType(type)) ? "" : "{ __typename }"} }`;
}

const CALLS = [
  ...Object.values(queries).map((field) => [field.name, callOf("query", field)]),
  ...Object.values(mutations).map((field) => [field.name, callOf("mutation", field)]),
];
const ADMINS = /^(ddl|preview|key|verif)|(Delete|Clear|Verify)$/;
const ANYONES = ["currentKey", "derivationsSettle"];

test.each(["read", "write", "admin"])("a key with %s can do just that, over HTTP and a socket", async (scope) => {
  const socket = socketClient(url, bearer(keys[scope]));
  for (const [name, query] of CALLS) {
    const needed = ADMINS.test(name) ? "admin" : name in mutations ? "write" : "read";
    const isAllowed = scope === "admin" || scope === needed || ANYONES.includes(name);
    const overHttp = await ask(url, bearer(keys[scope]), query);
    const { value } = await socket.iterate({ query }).next();
    for (const code of [overHttp.code, value.errors?.[0].extensions.code]) {
      expect(code === "FORBIDDEN", `${query}: ${overHttp.text}`).toBe(!isAllowed);
      expect(code).not.toBe("INTERNAL_SERVER_ERROR");
    }
  }
});

test("a refusal names the scope, and nothing is done", async () => {
  await expect(clientOf(url, keys.read).write("t/refused/v", [1], [1])).rejects.toMatchObject({
    message: '`samplesWrite` needs a key with the scope write. The key "read" has only read.',
    details: { code: "FORBIDDEN", scope: "write" },
  });
  expect(await server.call('{ component(template: "t", id: "refused") { id } }')).toEqual({ component: null });
});

test.each([undefined, WRONG, "short"])("the key %s gets in nowhere", async (key) => {
  for (const answer of [
    await ask(url, bearer(key)),
    await ask(url, { ...bearer(key), accept: "text/html" }, "{ __schema { types { name } } }"),
    await ask(url, { ...bearer(key), accept: "text/event-stream" }, UPDATES),
    await send(`${url}?query={__typename}&api_key=${keys.admin}`, "GET", bearer(key)),
    await feed(url, "compId=stranger&v=1", bearer(key)),
    await feed(url, `compId=stranger&v=1&api_key=${key ?? ""}`),
  ]) {
    expect(answer).toMatchObject({ status: 401, code: "UNAUTHENTICATED", headers: { "www-authenticate": "Bearer" } });
  }
  await expect(socketClient(url, bearer(key)).iterate({ query: UPDATES }).next()).rejects.toMatchObject({ code: 4403 });
  await expect(device(mqttUrl, { username: "x", password: key })).rejects.toMatchObject({ code: 4 });
  expect(await server.call('{ component(template: "t", id: "stranger") { id } refusedMessages { code } }')).toEqual({
    component: null,
    refusedMessages: [],
  });
});

test("the pages are public, and run no query", async () => {
  expect((await send(new URL("/", url), "GET")).status).toBe(200);
  const page = await send(`${url}?query={updatesCursor}`, "GET", { accept: "application/json, text/html" });
  expect([page.status, page.headers["content-type"]]).toEqual([200, "text/html"]);
});

test("subscribing needs read", async () => {
  expect((await ask(url, { ...bearer(keys.write), accept: "text/event-stream" }, UPDATES)).code).toBe("FORBIDDEN");
  const { value } = await socketClient(url, bearer(keys.write)).iterate({ query: UPDATES }).next();
  expect(value.errors[0].extensions.code).toBe("FORBIDDEN");
  const events = await overSse(url, UPDATES, bearer(keys.read));
  await clientOf(url, keys.write).write("t/heard/v", [1000], [1]);
  expect(Date.parse((await events.next()).from)).toBe(1000);
});

test("the feed needs write, and read to return a stream", async () => {
  expect((await feed(url, `compId=f&time=1&v=1&api_key=${keys.write}`)).status).toBe(200);
  expect((await feed(url, "compId=f&time=2&v=2&api_key=old", bearer(keys.write))).status).toBe(200);
  expect((await feed(url, `compId=f&time=3&v=3&api_key=${keys.read}`)).status).toBe(403);
  expect((await feed(url, `compId=f&time=4&v=4&rsid=twice&api_key=${keys.write}`)).status).toBe(403);
  const { secret } = await makeKey(server, "READ", "WRITE");
  expect((await feed(url, `compId=f&time=5&v=5&derMaxS=60&rsid=twice&api_key=${secret}`)).text).toBe("10");
  expect((await server.read("t/f/v")).map(([, value]) => value)).toEqual([1, 2, 5]);
});

test("MQTT needs write, as the password or the user name", async () => {
  await expect(device(mqttUrl, { username: "x", password: keys.read })).rejects.toMatchObject({ code: 5 });
  for (const [i, login] of [{ username: "x", password: keys.write }, { username: keys.write }].entries()) {
    await (await device(mqttUrl, login)).publishAsync(`headrace/t/m${i}/v`, "7", { qos: 1 });
    expect((await server.read(`t/m${i}/v`))[0][1]).toBe(7);
  }
});

test("a key needs a scope and a plain name", async () => {
  const create = (name: string, scopes = "READ") =>
    server.call(`mutation ($name: String!) { keyCreate(name: $name, scopes: [${scopes}]) { key { name } } }`, { name });
  await create("x".repeat(MAX_KEY_NAME_LENGTH));
  for (const name of ["x".repeat(MAX_KEY_NAME_LENGTH + 1), " ", "a\nb", "\0", keys.read]) {
    await expect(create(name)).rejects.toMatchObject({ code: "BAD_VALUE" });
  }
  await expect(create("idle", "")).rejects.toMatchObject({ code: "BAD_VALUE" });
});
