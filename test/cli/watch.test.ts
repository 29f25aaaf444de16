import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../api/server/server.ts";
import { headrace, start } from "../support/command.ts";
import { freshStorage } from "../support/database.ts";
import { clientOf, freshServer } from "../support/server.ts";

async function watching(args: string[]) {
  const child = start(["watch", ...args], {});
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  expect(String((await once(child.stderr, "data"))[0])).toContain("Watching");
  return async () => (await lines.next()).value;
}

test("watch prints matching changes, goes on after a restart, and refuses unknown names", async () => {
  const storage = await freshStorage();
  let server = await startServer({ storage: storage.location, port: 0, workers: 0 });
  onTestFinished(() => server.close().then(storage.remove));
  const { url, ddl, write } = clientOf(server.url);
  await ddl("CREATE TABLE t (v DOUBLE, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))");
  const [text, json] = await Promise.all([
    watching(["t/a", "--url", url]),
    watching(["t/*/twice", "--json", "--url", url]),
  ]);

  await write("t/a/v", [1500], [1]);
  const [from, to] = ["1970-01-01T00:00:01.500Z", "1970-01-01T00:00:01.501Z"];
  expect([await text(), await text()].sort()).toEqual([
    `t/a/twice  ${from} to ${to}  UP_TO_DATE`,
    `t/a/v  ${from} to ${to}  written`,
  ]);
  expect(JSON.parse(await json())).toEqual({
    template: "t",
    component: "a",
    stream: "twice",
    from,
    to,
    state: "UP_TO_DATE",
    error: null,
  });

  await server.close();
  server = await startServer({ storage: storage.location, port: Number(new URL(url).port), workers: 0 });
  for (const _ of ["written", "derived"]) expect(JSON.parse(await json())).toHaveProperty("refetch");
  await write("t/b/v", [1500], [1]);
  expect(JSON.parse(await json())).toMatchObject({ component: "b", from });

  expect(await headrace(["watch", "t/a/thrice", "--url", url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("It has v, twice"),
  });
});

test("watch says that a component was deleted, and keeps its connection", async () => {
  const server = await freshServer();
  onTestFinished(server.stop);
  await server.ddl("CREATE TABLE t (v DOUBLE, twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v))");
  await server.write("t/a/v", [0], [1]);
  await server.settle();
  const child = start(["watch", "t", "--url", server.url], {});
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const remarks: string[] = [];
  await once(
    child.stderr.on("data", (chunk) => remarks.push(String(chunk))),
    "data",
  );

  await server.call(`mutation { componentsDelete(template: "t", ids: ["a"]) { count } }`);
  for (const _ of ["written", "derived"]) expect((await lines.next()).value).toContain("was deleted");
  await server.write("t/b/v", [0], [1]);
  expect((await lines.next()).value).toContain("t/b/");
  expect(remarks.join("")).toBe("Watching t. Press Ctrl+C to stop.\n");
});
