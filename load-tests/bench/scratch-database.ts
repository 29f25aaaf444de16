// Databases for tests and benchmarks, on a Postgres server and, if it is a Citus coordinator, on its workers.
import { randomUUID } from "node:crypto";
import postgres from "postgres";

export async function administer(url: string, statement: string) {
  const client = postgres(url, { max: 1, onnotice: () => {} });
  return await client.unsafe(statement).finally(() => client.end());
}

/** None unless the server is a coordinator. */
export async function workersOf(serverUrl: string): Promise<URL[]> {
  if ((await administer(serverUrl, "SELECT FROM pg_extension WHERE extname = 'citus'")).length === 0) return [];
  const nodes = await administer(serverUrl, "SELECT nodename, nodeport FROM pg_dist_node WHERE groupid <> 0");
  return nodes.map((node) => Object.assign(new URL(serverUrl), { hostname: node.nodename, port: node.nodeport }));
}

/** An empty database. With `workers` it is a cluster of its own, since Citus keeps its nodes per database. */
export async function createDatabase(serverUrl: string, workers: readonly URL[]) {
  const name = `headrace_scratch_${randomUUID().replaceAll("-", "")}`;
  const inside = (node: string | URL) => Object.assign(new URL(node), { pathname: name }).href;
  const nodes = [serverUrl, ...workers.map(String)];
  const url = inside(serverUrl);
  await Promise.all(nodes.map((node) => administer(node, `CREATE DATABASE ${name}`)));
  if (workers.length > 0) {
    await Promise.all(nodes.map((node) => administer(inside(node), "CREATE EXTENSION citus")));
    await administer(url, `SELECT citus_set_coordinator_host('${new URL(url).hostname}')`);
    for (const { hostname, port } of workers) await administer(url, `SELECT citus_add_node('${hostname}', ${port})`);
  }
  async function remove() {
    await Promise.all(nodes.map((node) => administer(node, `DROP DATABASE ${name} WITH (FORCE)`)));
  }
  return { url, workerUrls: workers.map(inside), remove };
}
