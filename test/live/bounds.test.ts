import { pino } from "pino";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { createHub } from "../../api/engine/updates/hub.ts";
import { MAX_LOGGED_UPDATES, MAX_SUBSCRIPTIONS, MAX_UNMERGED_UPDATES, MAX_WAITING_UPDATES } from "../../api/limits.ts";
import { freshDatabase } from "../support/database.ts";
import { listOf } from "../support/random.ts";

const log = pino({ level: "silent" });
const { database, drop } = await freshDatabase();
const engine = await openEngine(database, { clock: Date.now, log });
afterAll(() => engine.close().then(drop));
await engine.applyDdl("CREATE TABLE t (v DOUBLE)");
await engine.createComponents("t", ["0", "1"]);

const ALL = { derived: false, template: null, stream: null, component: null };
const updateAt = (id: number, from: number) => ({
  derived: false,
  template: "t",
  stream: "v",
  component: String(id),
  deleted: false,
  from,
  to: from + 1,
});
const next = async (events) => (await events.next()).value;

function freshHub() {
  const { subscriptions, publish, close } = createHub(database, log, engine.findStreams);
  onTestFinished(close);
  return { ...subscriptions, publish };
}

test.each([
  [MAX_UNMERGED_UPDATES, 1],
  [MAX_UNMERGED_UPDATES + 1, MAX_UNMERGED_UPDATES + 1],
])("with %i updates waiting, the first event ends at %i", async (count, to) => {
  const hub = freshHub();
  const events = await hub.subscribe(ALL, null);
  hub.publish(listOf(count, (i) => updateAt(0, i)));
  expect((await next(events)).range).toEqual({ from: 0, to });
});

test("the cursor of a merged event skips nothing that was still waiting", async () => {
  const hub = freshHub();
  const events = await hub.subscribe(ALL, null);
  hub.publish(listOf(1000, (i) => updateAt(i % 2, i)));
  const { range, cursor } = await next(events);
  expect(range).toEqual({ from: 0, to: 999 });
  expect((await next(await hub.subscribe(ALL, cursor))).range).toEqual({ from: 1, to: 1000 });
});

test.each([
  [MAX_WAITING_UPDATES, { range: { from: 0, to: 1 } }],
  [MAX_WAITING_UPDATES + 1, { code: "REFETCH" }],
])("with %i streams waiting, the client hears %j", async (count, heard) => {
  const hub = freshHub();
  const events = await hub.subscribe(ALL, null);
  hub.publish(listOf(count, (i) => updateAt(i, 0)));
  expect(await next(events)).toMatchObject(heard);
});

test.each([
  [MAX_LOGGED_UPDATES, { range: { from: 0, to: MAX_LOGGED_UPDATES } }],
  [MAX_LOGGED_UPDATES + 1, { code: "REFETCH" }],
])("having missed %i updates, the client hears %j", async (count, heard) => {
  const hub = freshHub();
  hub.publish([updateAt(0, -1)]);
  const cursor = await hub.updatesCursor();
  hub.publish(listOf(count, (i) => updateAt(0, i)));
  expect(await next(await hub.subscribe(ALL, cursor))).toMatchObject(heard);
});

test("subscriptions are limited, and one that ends frees its place at once", async () => {
  const hub = freshHub();
  const [first] = await Promise.all(listOf(MAX_SUBSCRIPTIONS, () => hub.subscribe(ALL, null)));
  await expect(hub.subscribe(ALL, null)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  const waiting = first.next();
  await first.return();
  expect((await waiting).done).toBe(true);
  await hub.subscribe(ALL, null);
});
