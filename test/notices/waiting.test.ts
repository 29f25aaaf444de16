// Streams behind a failed one, and whom `why` blames for a wait.
import { expect, test } from "vitest";
import { nameOf } from "../../api/engine/diagnose/status/obstacles.ts";
import { hours, scenes } from "./scene.ts";

const open = scenes();

async function scene(ddl: string) {
  const opened = await open(ddl);
  const { engine, settle, find } = opened;
  return {
    ...opened,
    async inState(state: "WAITING" | "FAILED") {
      await settle();
      const listed = await engine.listInState(state, { template: null, after: [], first: 100 });
      expect(await engine.countStates(null)).toContainEqual({ state, count: listed.length });
      return listed.map(({ item }) => nameOf(item));
    },
    async blocker(path: string) {
      await settle();
      return (await engine.blockers([await find(path)]))[0]?.message;
    },
  };
}

const SITES = `CREATE TABLE meter (kw DOUBLE, s STRING REFERENCES site OPTIONAL);
  CREATE TABLE site (power DOUBLE DERIVED DEPENDS ON (x VIA meter(s).kw), up STRING REFERENCES site`;

test("streams wait at any depth behind a failed one, and subscribers hear of both changes", async () => {
  const { engine, write, status, inState, blocker } =
    await scene(`${SITES}, twice DOUBLE DERIVED AS 'p * 2' DEPENDS ON (p FROM power));
    CREATE TABLE grid (total DOUBLE DERIVED DEPENDS ON (t FROM site[*].twice FAN SUM FILL_FORWARD))`);
  await engine.createComponents("site", ["bad", "good"]);
  await engine.createComponents("grid", ["g"]);
  for (const [id, site] of [
    ["a", "bad"],
    ["c", "good"],
  ]) {
    await write(`meter/${id}/s`, hours(0), [site]);
    await write(`meter/${id}/kw`, hours(0), [1]);
  }
  expect(await inState("WAITING")).toEqual([]);
  const events = await engine.subscribe({ derived: true, template: "grid", component: null, stream: null }, null);

  await write("meter/b/s", hours(1), ["bad"]);
  expect(await inState("FAILED")).toEqual(["site/bad/power"]);
  expect(await inState("WAITING")).toEqual(["site/bad/twice", "grid/g/total"]);
  expect(await status("grid/g/total")).toMatchObject({ state: "WAITING", error: null });
  expect(await blocker("grid/g/total")).toMatch(/^site\/bad\/power has failed/);
  expect((await events.next()).value).toMatchObject({ range: null });

  await engine.deleteComponents("meter", ["b"]);
  expect(await inState("WAITING")).toEqual([]);
  expect((await events.next()).value).toMatchObject({ range: null });
  await events.return();
});

test("streams that read each other at different times stop waiting when the failure has gone", async () => {
  const { engine, write, inState } = await scene(`${SITES}, total DOUBLE DERIVED AS 'p + below' ANY_ARRIVE
    DEPENDS ON (p FROM power, below VIA site(up).total FAN SUM NO_FILL_FORWARD DEFAULT 0))`);
  for (const [i, id] of ["a", "b", "c"].entries())
    await write(`site/${id}/up`, hours(2 * i, 2 * i + 1), ["bca"[i], null]);
  for (const id of ["m", "n"]) await write(`meter/${id}/s`, hours(0), ["a"]);
  await write("meter/m/kw", hours(0), [1]);
  expect(await inState("WAITING")).toEqual(["site/a/total", "site/b/total", "site/c/total"]);
  await engine.deleteComponents("meter", ["n"]);
  expect(await inState("WAITING")).toEqual([]);
});

test("an input with no samples is blamed, not the EFFECTIVE time", async () => {
  const { engine, blocker } = await scene(`CREATE TABLE probe (v DOUBLE,
    held DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (v FROM v FILL_FORWARD) EFFECTIVE '2025-01-01' UNTIL NOW,
    later DOUBLE DERIVED DEPENDS ON (v FROM v) EFFECTIVE '2030-01-01',
    ticks INTEGER INTERVAL BASE_CYCLE 'day' DERIVED AS '1' EFFECTIVE '2030-01-01')`);
  await engine.createComponents("probe", ["p"]);
  for (const stream of ["held", "later"])
    expect(await blocker(`probe/p/${stream}`)).toMatch(/^probe\/p\/v has no samples/);
  expect(await blocker("probe/p/ticks")).toContain("EFFECTIVE");
});

test("a link that has ended is blamed, not the meter that is ahead", async () => {
  const { write, blocker } = await scene(`
    CREATE TABLE meter (kwh DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM, c STRING REFERENCES customer);
    CREATE TABLE customer (price DOUBLE INTERVAL BASE_CYCLE 'hour',
      used DOUBLE DERIVED DEPENDS ON (k VIA meter(c).kwh FAN SUM),
      bill DOUBLE DERIVED AS 'u * p' DEPENDS ON (u FROM used, p FROM price))`);
  await write("customer/x/price", hours(0, 1, 2), [1, 1, 1]);
  await write("meter/m/kwh", hours(0, 1, 2, 3), [1, 1, 1, 1]);
  await write("meter/m/c", hours(0, 1), ["x", null]);
  expect(await blocker("customer/x/bill")).toMatch(
    /^customer\/x\/used goes no further, because the last link of `k` VIA meter\(c\).kwh ended at 2025-06-01T01:00:00Z, and customer\/x\/bill waits/,
  );
});
