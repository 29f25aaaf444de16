import { expect, test } from "vitest";
import { componentsWithIds } from "../../api/engine/graph/directory.ts";
import { packed, setsOf, unpacked } from "../../api/engine/invalidate/change-sets.ts";
import { recordChanges } from "../../api/engine/invalidate/changes.ts";
import { expandQueued } from "../../api/engine/invalidate/queued.ts";
import { READING, WRITING } from "../../db/connection/openings.ts";
import { queueSizes } from "../../db/queries/backlog.ts";
import { countQueue } from "../../db/queries/queue.ts";
import { TEST_DATABASE_URL } from "../support/database.ts";
import { HOUR, series } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";
import { filled, rowsReadBy } from "./scene.ts";

const appended = (subject: number, component: number, time: number, ticket = 0) => ({
  ticket,
  subject,
  component,
  from: time,
  to: time + 1,
  movedFrom: time - HOUR,
  movedTo: Infinity,
  target: null,
});

const columnOf = ({ catalog }, name: string) => catalog.templates.get("meter").columns.get(name).id;

test("changes come out of their rows as they went in, and a fleet in step takes a few bytes", () => {
  const random = seeded(1);
  const ODD = [-Infinity, Infinity, 0, 1, -6e13, 0.1, 2 ** 53 - 1];
  function cells() {
    const [length, step] = [1 + random(40), random(4)];
    return (i: number) => (random(length) > 0 ? step * i : random(2) ? ODD[random(ODD.length)] : random(1e9));
  }
  for (const count of [1, 2, 3, 4, 7, 50, 2048, 2049, 5000]) {
    const [component, from, to, movedFrom, movedTo] = listOf(5, cells);
    const sets = setsOf(
      listOf(count, (i) => ({
        ticket: 1 + random(3),
        subject: 1 + random(count > 4 && count < 2048 ? 3 : 1),
        component: component(i),
        from: from(i),
        to: to(i),
        movedFrom: movedFrom(i),
        movedTo: movedTo(i),
        target: count % 2 ? `"\\é${i}` : null,
      })),
    );
    expect(unpacked(sets.flatMap(packed))).toEqual(sets);
  }
  const [fleet] = setsOf(listOf(2000, (i) => appended(1, 7 + 2 * i, HOUR)));
  expect(packed(fleet).map(({ data }) => data.length)).toEqual([192]);
});

const OWN = [
  "CREATE TABLE meter (kwh DOUBLE)",
  () => {},
  "ALTER TABLE meter ADD COLUMN twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM kwh)",
] as const;

test("the backlog counts entries, and a small change does not wait behind a large one", async () => {
  const transact = await filled(...OWN);
  const record = (keys: number[]) =>
    transact(WRITING, (context) =>
      recordChanges(
        context,
        keys.map((key) => appended(columnOf(context, "kwh"), key, HOUR)),
      ),
    );
  await record(listOf(10_000, (i) => i + 1));
  await record([20_000]);
  const sizes = () => transact(READING, async ({ tx }) => [(await queueSizes(tx)).changes, await countQueue(tx, 1e6)]);
  expect(await sizes()).toEqual([10_001, 10_001]);
  const first = await transact(WRITING, (context) => expandQueued(context, 100));
  expect(first.isDrained).toBe(false);
  expect(first.stale[0].components).toContain(20_000);
  const left = 10_001 - first.stale[0].components.length;
  expect(await sizes()).toEqual([left, left]);
  const second = await transact(WRITING, expandQueued);
  expect([second.isDrained, second.stale[0].components.length]).toEqual([true, left]);
});

test.runIf(TEST_DATABASE_URL)("changes that one transaction is taking are skipped by another", async () => {
  const transact = await filled(...OWN);
  const record = (key: number) =>
    transact(WRITING, (context) => recordChanges(context, [appended(columnOf(context, "kwh"), key, HOUR)]));
  const take = async (context) => [...(await expandQueued(context)).stale[0].components];
  await record(1);
  await transact(WRITING, async (context) => {
    expect(await take(context)).toEqual([1]);
    await record(2);
    expect(await transact(WRITING, take)).toEqual([2]);
  });
});

test("an append reads neither its fellow members, nor its link's history, nor its head", async () => {
  const transact = await filled(
    "CREATE TABLE site (v DOUBLE); CREATE TABLE meter (site STRING REFERENCES site, kwh DOUBLE)",
    async (engine) => {
      await engine.createComponents("site", ["s0", "s1"]);
      await engine.writeSamples(listOf(500, (i) => series(`meter/m${i}/site`, [0], ["s0"])));
      await engine.writeSamples([
        series(
          "meter/m0/site",
          listOf(1001, (i) => i),
          listOf(1001, (i) => `s${i % 2}`),
        ),
      ]);
    },
    "ALTER TABLE site ADD COLUMN total DOUBLE DERIVED DEPENDS ON (x VIA meter(site).kwh FAN SUM FILL_FORWARD)",
  );
  const append = (time: number) =>
    transact(WRITING, async (context) => {
      const { keys } = await componentsWithIds(context, context.catalog.templates.get("meter"), ["m0"]);
      await recordChanges(context, [appended(columnOf(context, "kwh"), keys[0], time, 9)]);
      const counts = rowsReadBy(context);
      const { stale } = await expandQueued(context);
      expect(stale.map(({ components, froms, tos, tickets }) => [...components, ...froms, ...tos, ...tickets])).toEqual(
        [[1, time, Infinity, 9]],
      );
      return counts;
    });
  // The change, the link, and the site.
  expect(await append(2 * HOUR)).toEqual([1, 1, 1]);
  expect(await append(3 * HOUR)).toEqual([1]);
});
