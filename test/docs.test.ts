import { readdirSync, readFileSync } from "node:fs";
import { buildClientSchema, getIntrospectionQuery, getOperationAST, parse, validate } from "graphql";
import { afterAll, beforeAll, expect, test } from "vitest";
import { freshServer } from "./support/server.ts";

const DOCS = new URL("../docs/", import.meta.url);

// The guide's examples run first: they make the tables and samples that the other pages use.
const pages = new Set(["api.md", ...readdirSync(DOCS).filter((name) => name.endsWith(".md"))]);
const examples = [...pages].flatMap((page) =>
  [...readFileSync(new URL(page, DOCS), "utf8").matchAll(/^```graphql\n(.*?)^```/gms)].map(([, text], i) => ({
    name: `${page}, example ${i + 1}`,
    text,
  })),
);

let server: Awaited<ReturnType<typeof freshServer>>;
beforeAll(async () => {
  server = await freshServer();
});
afterAll(() => server.stop());

test.each(examples)("$name", async ({ text }) => {
  const document = parse(text);
  if (getOperationAST(document)?.operation === "subscription") {
    expect(validate(buildClientSchema(await server.call(getIntrospectionQuery())), document)).toEqual([]);
    return;
  }
  // A null here means that the example names something that does not exist.
  expect(Object.values(await server.call(text))).not.toContain(null);
  await server.settle();
});
