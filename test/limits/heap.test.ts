// What a server with a small heap serves and refuses. `cappedServer` checks that it never aborts.

import { expect, test } from "vitest";
import { writeRequest } from "../../api/client/operations.ts";
import { MAX_ERRORS, MAX_REWRITTEN_BYTES } from "../../api/limits.ts";
import { headrace } from "../support/command.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";
import { cappedServer, outcomeOf, over } from "./capped.ts";

const server = await cappedServer({}, 512);
await server.ddl("CREATE TABLE t (j JSON, s STRING, f FLOAT[], v DOUBLE, k STRING REFERENCES t)");

const JUNE = Date.UTC(2025, 5);
const NO_ROOM = over("MAX_REQUESTS_HEAP_PERCENT");

async function send(body: string | Buffer) {
  const response = await fetch(server.url, { method: "POST", headers: { "content-type": "application/json" }, body });
  return response.json();
}

const post = (body: string | Buffer) => send(body).then(outcomeOf);

/** A write of a sample each second, whose values are given as JSON. */
const writeOf = (path: string, count: number, jsonOf: (i: number) => string) =>
  writeRequest([{ ref: refOf(path), times: [1], values: [2] }])
    .replace("[1]", `[${listOf(count, (i) => JUNE + 1000 * i)}]`)
    .replace("[2]", () => `[${listOf(count, jsonOf)}]`);

const mapOf = (count: number, entryOf: (i: number) => string) =>
  `{"query":"mutation ($e: JSON!) { referenceLoad(map: \\"m\\", effectiveAt: 0, entries: $e) { count } }",
    "variables":{"e":{${listOf(count, entryOf)}}}}`;

const read = async (path: string, fields: string) =>
  (await server.call(`query ($ref: StreamRef!) { stream(ref: $ref) { ${fields} } }`, { ref: refOf(path) })).stream;

test("of three writes of 2 million JSON samples at once, one is served and any other is told to come again", async () => {
  const body = Buffer.from(writeOf("t/many/j", 2_000_000, (i) => `{"a":${i}}`));
  const outcomes = await Promise.all(listOf(3, () => post(body)));
  expect(outcomes).toContainEqual({ samplesWrite: expect.objectContaining({ count: 2_000_000 }) });
  for (const { code, message } of outcomes) if (code) expect(message).toContain("Send the same again");
  expect(await read("t/many/j", "count latest { value }")).toEqual({ count: 2e6, latest: { value: { a: 1_999_999 } } });
  await server.call('mutation { componentsDelete(template: "t", ids: ["many"]) { count } }');
});

const seriesOf = (i: number) => ({ ref: refOf(`t/${i}/v`), times: [JUNE], values: [1] });

test.each([
  ["2 million samples with keys of their own", () => writeOf("t/no/j", 2e6, (i) => `{"k${i}":1}`), NO_ROOM],
  ["a map of 4 million keys", () => mapOf(4e6, (i) => `"k${i}":1`), NO_ROOM],
  ["300,000 series", () => writeRequest(listOf(300_000, seriesOf)), NO_ROOM],
  ["a text of 100 MB", () => writeOf("t/no/s", 1, () => `"${"x".repeat(1e8)}"`), NO_ROOM],
  ["a text of 6 MB", () => writeOf("t/no/s", 1, () => `"${"x".repeat(6e6)}"`), over("MAX_VALUE_HEAP_PERCENT")],
  ["20 million floats", () => writeOf("t/no/f", 1, () => `[${"1,".repeat(2e7)}1]`), over("MAX_VALUE_HEAP_PERCENT")],
  ["300,000 moves of a link", () => writeOf("t/no/k", 3e5, (i) => `"c${i}"`), over("MAX_MOVES_HEAP_PERCENT")],
])("%s: refused, and nothing is stored", async (_, bodyOf, refusal) => {
  expect(await post(bodyOf())).toEqual(refusal);
  expect(await server.call('{ components(template: "t") { totalCount } referenceLoads { nodes { map } } }')).toEqual({
    components: { totalCount: 0 },
    referenceLoads: { nodes: [] },
  });
});

test("a value that is small as text but large once parsed cannot be read without bound", async () => {
  await post(writeOf("t/dense/j", 1, () => `[${"{},".repeat(1e6)}{}]`));
  expect((await read("t/dense/j", "latest { value }")).latest.value).toHaveLength(1e6 + 1);
  for (const field of ["latest { time }", "samples { next }"]) {
    const aliases = listOf(20, (i) => `a${i}: ${field}`);
    await expect(read("t/dense/j", `${aliases}`)).rejects.toMatchObject(NO_ROOM);
  }
});

test("long values of a map are looked up a few at a time", async () => {
  const padding = "x".repeat(50_000);
  expect(await post(mapOf(1000, (i) => `"k${i}":"${i}${padding}"`))).toEqual({ referenceLoad: { count: 1000 } });
  await server.ddl(`CREATE TABLE keyed (
    k STRING, size INTEGER DERIVED AS 'len(lookup("m", k))' DEPENDS ON (k FROM k))`);
  await post(writeOf("keyed/a/k", 1000, (i) => `"k${i}"`));
  await server.settle();
  const sizes = listOf(1000, (i) => [JUNE + 1000 * i, padding.length + String(i).length]);
  expect(await server.read("keyed/a/size")).toEqual(sizes);
});

test("100,000 JSON samples of 1 KB are derived from, rolled up and exported", { timeout: 600_000 }, async () => {
  const [count, padding] = [100_000, "x".repeat(1000)];
  const jsonOf = (i: number) => `{"i":${i},"text":"${padding}"}`;
  await server.ddl(`CREATE TABLE logged (
    j JSON,
    i INTEGER DERIVED AS 'JSON_Value(j, "$.i")' DEPENDS ON (j FROM j),
    closing INTEGER INTERVAL BASE_CYCLE 'month' DERIVED AS 'JSON_Value(j, "$.i")' DEPENDS ON (j FROM j FUNCTION LAST),
    entries INTEGER INTERVAL BASE_CYCLE 'month' DERIVED DEPENDS ON (j FROM j FUNCTION NONGAPCOUNT))`);
  expect(await post(writeOf("logged/a/j", count, jsonOf))).toMatchObject({ samplesWrite: { count } });
  await server.settle();
  expect(await server.read("logged/a/i")).toEqual(listOf(count, (i) => [JUNE + 1000 * i, i]));
  expect(await server.read("logged/a/closing")).toEqual([[JUNE, count - 1]]);
  expect(await server.read("logged/a/entries")).toEqual([[JUNE, count]]);
  const { samples } = await read("logged/a/j", 'samples(cycle: "day", function: FIRST) { values }');
  expect(samples.values.map(({ i }) => i)).toEqual([0, 86_400]);

  const args = ["export", "--url", server.url, "--template", "logged", "--stream", "j", "--format", "jsonl"];
  const { code, stdout } = await headrace(args, { NODE_OPTIONS: "--max-old-space-size=128" });
  const lines = stdout.trimEnd().split("\n");
  expect({ code, lines: lines.length }).toEqual({ code: 0, lines: count });
  expect(lines.every((line, i) => line.endsWith(`"j":${jsonOf(i)}}`))).toBe(true);
});

test("an export goes on when values turn out far longer than those before", async () => {
  const textOf = (i: number) => (i < 8000 ? "x" : `${i}${"x".repeat(1e6)}`);
  await post(writeOf("t/growing/s", 8070, (i) => `"${textOf(i)}"`));
  const args = ["export", "--url", server.url, "--template", "t", "--component", "growing", "--stream", "s"];
  const lines = (await headrace(args)).stdout.trimEnd().split("\n").slice(1);
  expect(lines).toHaveLength(8070);
  expect(lines.every((line, i) => line.endsWith(`Z,${textOf(i)}`))).toBe(true);
});

test("queries of very many fields are refused if those wait, and list few errors if those fail", async () => {
  await server.ddl("CREATE TABLE crowd (v DOUBLE)");
  const ids = listOf(1000, String);
  await server.call('mutation ($ids: [String!]!) { componentsCreate(template: "crowd", ids: $ids) { count } }', {
    ids,
  });
  const queryOf = (field: string) =>
    JSON.stringify({
      query: `{ components(template: "crowd", first: 1000) { nodes { ${listOf(150, (i) => `a${i}: stream(name: "v") { ${field} }`)} } } }`,
    });
  for (const outcome of await Promise.all(listOf(4, () => post(queryOf("samples { next }"))))) {
    expect(outcome).toEqual(NO_ROOM);
  }
  const { errors } = await send(queryOf("samples(first: 0) { next }"));
  expect(errors).toHaveLength(MAX_ERRORS + 1);
  expect(outcomeOf({ data: null, errors: errors.slice(-1) })).toEqual(over("MAX_ERRORS"));
});

test("MAX_REWRITTEN_BYTES, for corrections that are scattered over much text", async () => {
  const [count, padding] = [60, "x".repeat(MAX_REWRITTEN_BYTES / 59)];
  for (let i = 0; i < count; i++) await server.write("t/heavy/s", [JUNE + 1000 * i], [`${i}${padding}`]);
  expect(await post(writeOf("t/heavy/s", count, () => '"short"'))).toEqual(over("MAX_REWRITTEN_BYTES"));
  expect(await post(writeOf("t/heavy/s", 10, () => '"short"'))).toMatchObject({ samplesWrite: { count: 10 } });
});
