import { afterAll, describe, expect, test } from "vitest";
import { listOf } from "../support/random.ts";
import { freshServer } from "../support/server.ts";
import { overSocket, overSse } from "../support/subscriptions.ts";

const HOUR = 3_600_000;
const server = await freshServer();
afterAll(server.stop);
const span = ({ from, to }) => [from, to].map((time) => time && Date.parse(time));

describe.each([
  ["sse", overSse],
  ["ws", overSocket],
])("over %s", (transport, open) => {
  let tables = 0;
  async function table() {
    const name = `${transport}${tables++}`;
    await server.ddl(`CREATE TABLE ${name} (v DOUBLE, w DOUBLE, note STRING,
      peak DOUBLE INTERVAL BASE_CYCLE 'hour' DERIVED DEPENDS ON (x FROM v FUNCTION MAX))`);
    return name;
  }
  const subscribe = (field: string, args: string, fields = "from to cursor") =>
    open(server.url, `subscription { ${field}(${args}) { ${fields} } }`);

  test("a run reports only the interval that changed, with fresh fields", async () => {
    const t = await table();
    await server.write(
      `${t}/a/v`,
      listOf(10, (i) => i * HOUR),
      listOf(10, () => 5),
    );
    await server.settle();
    const fields = "from to stream { component { id } derivation { state } samples { values } }";
    const updates = await subscribe("derivationUpdates", `template: "${t}", component: "a", stream: "peak"`, fields);
    await server.write(`${t}/other/v`, [0], [1]);
    await server.write(`${t}/a/v`, [HOUR + 1], [4]);
    await server.settle();
    for (const value of [7, 8]) {
      await server.write(`${t}/a/v`, [2 * HOUR + value, 3 * HOUR + value], [1, value]);
      const event = await updates.next();
      expect(span(event)).toEqual([3 * HOUR, 4 * HOUR]);
      expect(event.stream).toMatchObject({ component: { id: "a" }, derivation: { state: "UP_TO_DATE" } });
      expect(event.stream.samples.values[3]).toBe(value);
    }
  });

  test("a change of state alone has no range", async () => {
    const t = await table();
    const updates = await subscribe("derivationUpdates", `template: "${t}"`, "from to stream { derivation { state } }");
    await server.write(`${t}/a/w`, [0], [1]);
    expect(await updates.next()).toEqual({ from: null, to: null, stream: { derivation: { state: "WAITING" } } });
  });

  test("writes and deletions of samples are heard, unless they are refused or change nothing", async () => {
    const t = await table();
    const updates = await subscribe("sampleUpdates", `template: "${t}"`);
    await server.write(`${t}/a/v`, [10, 20], [1, 2]);
    await server.write(`${t}/a/v`, [10, 20], [1, 2]);
    await expect(server.write(`${t}/a/v`, [30], ["text"])).rejects.toThrow();
    await server.call(
      `mutation { samplesDelete(ref: {template: "${t}", component: "a", stream: "v"}, from: 15, to: 99) { count } }`,
    );
    expect([span(await updates.next()), span(await updates.next())]).toEqual([
      [10, 21],
      [20, 21],
    ]);
  });

  test("a copy is heard as a write of each stream that has samples", async () => {
    const t = await table();
    await server.write(`${t}/a/w`, [10, 20], [1, 2]);
    const updates = await subscribe("sampleUpdates", `template: "${t}", component: "b"`);
    await server.call(`mutation { componentCopy(template: "${t}", id: "a", newId: "b", withSamples: true) { count } }`);
    expect(span(await updates.next())).toEqual([10, 21]);
  });

  test("a client that comes back with a cursor gets what it missed, and then what is new", async () => {
    const t = await table();
    const { updatesCursor } = await server.call("{ updatesCursor }");
    for (const time of [1, 2]) await server.write(`${t}/a/v`, [time], [1]);
    const first = await subscribe("sampleUpdates", `template: "${t}", after: "${updatesCursor}"`);
    const heard = await first.next();
    first.close();
    await server.write(`${t}/a/v`, [3], [1]);
    const second = await subscribe("sampleUpdates", `template: "${t}", after: "${heard.cursor}"`);
    await server.write(`${t}/a/v`, [4], [1]);
    const events = [heard, await second.next(), await second.next(), await second.next()];
    expect(events.map((event) => span(event)[0])).toEqual([1, 2, 3, 4]);
  });

  test("an unknown cursor means a refetch", async () => {
    const updates = await subscribe("sampleUpdates", 'after: "elsewhere:1"');
    expect(await updates.next()).toMatchObject({ code: "REFETCH" });
    expect(await updates.next()).toBeUndefined();
  });

  test("deleting a component or a column means a refetch, for those whom it concerns", async () => {
    const t = await table();
    for (const id of ["a", "b"]) await server.write(`${t}/${id}/v`, [1], [1]);
    const ofA = await subscribe("sampleUpdates", `template: "${t}", component: "a", stream: "v"`);
    const ofB = await subscribe("sampleUpdates", `template: "${t}", component: "b"`);
    await server.call(`mutation { componentsDelete(template: "${t}", ids: ["a"]) { count } }`);
    expect(await ofA.next()).toEqual({ code: "REFETCH", message: expect.stringContaining(`${t}/a/v was deleted`) });
    await server.write(`${t}/b/v`, [2], [1]);
    expect(span(await ofB.next())).toEqual([2, 3]);
    await server.ddl(`ALTER TABLE ${t} DROP COLUMN w`);
    expect(await ofB.next()).toEqual({ code: "REFETCH", message: expect.stringContaining(`${t}/w was deleted`) });
  });

  test("a client that stops reading gets merged events that cover every change", async () => {
    const t = await table();
    const writes = 120;
    // Events of a megabyte soon fill the socket's buffers.
    await server.write(
      `${t}/a/note`,
      listOf(20, (i) => -1 - i),
      listOf(20, () => "x".repeat(50_000)),
    );
    const updates = await subscribe(
      "sampleUpdates",
      `template: "${t}"`,
      "from to stream { samples(to: 0) { values } }",
    );
    updates.pause();
    for (let time = 0; time < writes; time++) await server.write(`${t}/a/note`, [time], ["y"]);
    updates.resume();
    let events = 0;
    for (let reached = 0; reached < writes; events++) {
      const [from, to] = span(await updates.next());
      expect(from).toBe(reached);
      reached = to;
    }
    expect(events).toBeLessThan(writes / 2);
  });
});
