// A user's own server. It is compiled and run beside the installed package, and prints what it found.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createHeadrace, type Headrace, type HeadraceOptions } from "headrace";

// @ts-expect-error: this line compiles only if the package's types are missing.
export const mistaken: HeadraceOptions = { storage: "data" };

const headrace: Headrace = await createHeadrace({ storage: { folder: "data" } });
const server = createServer(headrace.handler).on("upgrade", headrace.upgrade).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

async function call(query: string, variables = {}) {
  const body = JSON.stringify({ query, variables });
  const headers = { "content-type": "application/json" };
  const answer = await (await fetch(`${origin}/graphql`, { method: "POST", headers, body })).text();
  const { data, errors } = JSON.parse(answer);
  if (errors) throw new Error(answer);
  return data;
}

const sql = `CREATE TABLE tank (level DOUBLE,
  SCRIPT twice LANGUAGE js OUTPUTS (doubled DOUBLE) DEPENDS ON (x FROM level) AS $$ doubled = 2 * x $$)`;
const series = [{ ref: { template: "tank", component: "t1", stream: "level" }, times: [0, 1000], values: [4, 21] }];
await call("mutation ($sql: String!) { ddlApply(sql: $sql) { statements } }", { sql });
await call("mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }", { series });
await call("mutation { derivationsSettle { settled } }");
const { stream } = await call(
  '{ stream(ref: { template: "tank", component: "t1", stream: "doubled" }) { samples { values } } }',
);

const page = await (await fetch(origin)).text();
const assets: string[] = [];
for (const [path] of page.matchAll(/\/assets\/[^"]+/g)) {
  const response = await fetch(origin + path);
  await response.arrayBuffer();
  assets.push(`${response.status} ${response.headers.get("content-type")?.split(";")[0]}`);
}
const graphiql = await (await fetch(`${origin}/graphql`, { headers: { accept: "text/html" } })).text();

console.log(JSON.stringify({ doubled: stream.samples.values, assets, hasGraphiql: graphiql.includes("GraphiQL") }));
await headrace.close();
server.close();
