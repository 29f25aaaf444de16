import { expect, test } from "vitest";
import { nameOf } from "../../api/engine/diagnose/status/obstacles.ts";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";

const open = enginesOnOneDatabase();

async function scene(ddl: string) {
  const opened = await open(ddl);
  async function blockerNow(path: string) {
    const [blocker] = await opened.engine.blockers([await opened.find(path)]);
    return blocker && [nameOf(blocker.stream), blocker.message];
  }
  return { ...opened, blockerNow, blocker: (path: string) => opened.settle().then(() => blockerNow(path)) };
}

const saying = (path: string, pattern: RegExp) => [path, expect.stringMatching(pattern)];

test("an input that is empty, then behind, is found through derived streams", async () => {
  const { write, blocker } = await scene(`CREATE TABLE late (
    a DOUBLE INTERVAL BASE_CYCLE 'hour', b DOUBLE INTERVAL BASE_CYCLE 'hour',
    copy DOUBLE DERIVED DEPENDS ON (b FROM b),
    total DOUBLE DERIVED AS 'a + c' DEPENDS ON (a FROM a, c FROM copy),
    top DOUBLE DERIVED DEPENDS ON (t FROM total))`);
  await write("late/x/a", [0, HOUR, 2 * HOUR], [1, 2, 3]);
  for (const path of ["late/x/copy", "late/x/total", "late/x/top"]) {
    expect(await blocker(path)).toEqual(saying("late/x/b", /^late\/x\/b has no samples.*write some/));
  }
  await write("late/x/b", [0], [1]);
  const behind =
    /is behind: it has nothing since 1970-01-01T01:00:00Z, and late\/x\/total waits for it.*`c` FILL_FORWARD/;
  expect(await blocker("late/x/total")).toEqual(saying("late/x/b", behind));
  expect(await blocker("late/x/top")).toEqual(saying("late/x/b", behind));
  expect(await blocker("late/x/copy")).toBeNull();
  await write("late/x/b", [2 * HOUR], [1]);
  expect(await blocker("late/x/top")).toBeNull();
});

test("a missing link, and a link to no component", async () => {
  const { engine, write, blocker } = await scene(`CREATE TABLE plan (rate DOUBLE);
    CREATE TABLE payer (kwh DOUBLE, planId STRING REFERENCES plan,
      bill DOUBLE DERIVED AS 'k * r' DEPENDS ON (k FROM kwh, r VIA planId.plan.rate))`);
  await write("payer/p/kwh", [10], [1]);
  expect(await blocker("payer/p/bill")).toEqual(saying("payer/p/bill", /`r`: payer\/p\/planId has no link yet/));
  await write("payer/p/planId", [0], ["gold"]);
  expect(await blocker("payer/p/bill")).toEqual(saying("payer/p/bill", /names plan `gold`.*does not exist; create it/));
  await engine.createComponents("plan", ["gold"]);
  expect(await blocker("payer/p/bill")).toEqual(
    saying("plan/gold/rate", /has no samples, and payer\/p\/bill needs it/),
  );
  await write("plan/gold/rate", [0], [2]);
  expect(await blocker("payer/p/bill")).toBeNull();
  await write("payer/p/planId", [20], ["glod"]);
  expect(await blocker("payer/p/bill")).toEqual(saying("payer/p/bill", /`glod` from 1970-01-01T00:00:00.020Z/));
});

test("several targets without a FAN, also as a failed precedent", async () => {
  const { engine, write, blocker } = await scene(`CREATE TABLE part (v DOUBLE, boxId STRING REFERENCES box);
    CREATE TABLE box (one DOUBLE DERIVED DEPENDS ON (v VIA part(boxId).v), next DOUBLE DERIVED DEPENDS ON (o FROM one))`);
  await engine.createComponents("box", ["b"]);
  for (const id of ["p", "q"])
    await Promise.all([write(`part/${id}/v`, [1], [1]), write(`part/${id}/boxId`, [0], ["b"])]);
  const expected = saying("box/b/one", /has failed: `v` has 2 members .*\(p, q\); give it a FAN/);
  expect(await blocker("box/b/one")).toEqual(expected);
  expect(await blocker("box/b/next")).toEqual(expected);
});

test("a loop of links, and one whose links never hold together", async () => {
  const { write, blocker } = await scene(`CREATE TABLE ring (own DOUBLE, up STRING REFERENCES ring,
    total DOUBLE DERIVED AS 'o + c' DEPENDS ON (o FROM own, c VIA ring(up).total FAN SUM FILL_FORWARD DEFAULT 0))`);
  for (const id of ["a", "b"]) await write(`ring/${id}/own`, [1, 20], [1, 2]);
  await write("ring/a/up", [0], ["b"]);
  await write("ring/b/up", [10], ["a"]);
  expect(await blocker("ring/a/total")).toEqual(saying("ring/a/total", /form a loop \(a -> b -> a\); remove or end/));
  await write("ring/a/up", [5], [null]);
  expect(await blocker("ring/a/total")).toBeNull();
});

test("an EFFECTIVE time that is in the future, or beyond the inputs", async () => {
  const { write, blocker } = await scene(`CREATE TABLE early (v DOUBLE,
    future DOUBLE DERIVED DEPENDS ON (v FROM v) EFFECTIVE '2030-01-01T00:00:00Z',
    past DOUBLE DERIVED DEPENDS ON (v FROM v) EFFECTIVE '2020-01-01T00:00:00Z',
    next DOUBLE DERIVED DEPENDS ON (f FROM future))`);
  await write("early/x/v", [0], [1]);
  expect(await blocker("early/x/next")).toEqual(
    saying("early/x/future", /2030-01-01T00:00:00Z, which is in the future/),
  );
  expect(await blocker("early/x/past")).toEqual(saying("early/x/past", /inputs reach only 1970-01-01T00:00:00Z/));
});

test("regular inputs whose times never coincide", async () => {
  const { write, blocker } = await scene(`CREATE TABLE apart (a DOUBLE, b DOUBLE,
    total DOUBLE DERIVED AS 'a + b' DEPENDS ON (a FROM a, b FROM b))`);
  await write("apart/x/a", [0, 10, 20], [1, 1, 1]);
  await write("apart/x/b", [1, 11, 21], [1, 1, 1]);
  const apart = /`a` and `b` are regular.*never coincide, add FILL_FORWARD/;
  expect(await blocker("apart/x/total")).toEqual(saying("apart/x/total", apart));
  await write("apart/x/a", [21], [1]);
  expect(await blocker("apart/x/total")).toBeNull();
});

test("a run that keeps failing is throttled, and has a notice until it is repaired", async () => {
  const { engine, find, write, remove, blocker } = await scene(`CREATE TABLE huge (v DOUBLE,
    held DOUBLE INTERVAL BASE_CYCLE 'second' DERIVED DEPENDS ON (v FROM v FILL_FORWARD)) WITH (AHEAD = 'P1000Y')`);
  const typo = Date.UTC(2205, 0, 1);
  await write("huge/x/v", [0, typo], [1, 1]);
  expect(await blocker("huge/x/held")).toEqual(
    saying("huge/x/held", /has failed: .*MAX_DERIVED_ROWS.*headrace rederive/),
  );
  await write("huge/x/v", [0], [2]);
  await blocker("huge/x/held");
  await write("huge/x/v", [0], [3]);
  const throttled = /is throttled, because its last \d+ runs failed.*tried again at 2026-01-01T10:2.*MAX_DERIVED_ROWS/;
  expect(await blocker("huge/x/held")).toEqual(saying("huge/x/held", throttled));
  const stream = await find("huge/x/held");
  expect(await engine.notices([stream])).toMatchObject([[{ cause: "failed" }]]);
  await remove("huge/x/v", { from: typo, to: typo + 1 });
  expect(await blocker("huge/x/held")).toBeNull();
  expect(await engine.notices([stream])).toEqual([[]]);
});

test("scheduled work says when it will run, and keeps its dependents pending", async () => {
  const { write, status, blocker, blockerNow } = await scene(`CREATE TABLE timed (v DOUBLE,
    hourly DOUBLE DERIVED DEPENDS ON (v FROM v) SCHEDULE 'hour', next DOUBLE DERIVED DEPENDS ON (h FROM hourly))`);
  await write("timed/x/v", [0], [1]);
  expect(await blocker("timed/x/next")).toBeNull();
  await write("timed/x/v", [1], [1]);
  await expect
    .poll(() => blockerNow("timed/x/next"))
    .toEqual(saying("timed/x/hourly", /will run at 2026-01-01T11:00:00Z/));
  expect(await status("timed/x/hourly")).toMatchObject({ state: "PENDING", changesWaiting: 1 });
  expect(await status("timed/x/next")).toMatchObject({ state: "PENDING", changesWaiting: 0 });
  expect(await blocker("timed/x/next")).toBeNull();
});

test("a write makes its dependents pending at any depth, and no other stream", async () => {
  const { engine, write, settle, status, blockerNow } = await scene(`CREATE TABLE deep (v DOUBLE,
    a DOUBLE DERIVED DEPENDS ON (v FROM v), b DOUBLE DERIVED DEPENDS ON (a FROM a), c DOUBLE DERIVED DEPENDS ON (b FROM b))`);
  for (const id of ["x", "y"]) await write(`deep/${id}/v`, [0], [1]);
  await settle();
  await engine.close();
  await write("deep/x/v", [1], [1]);
  expect(await status("deep/x/a")).toMatchObject({ state: "PENDING", changesWaiting: 1 });
  expect(await status("deep/x/c")).toMatchObject({ state: "PENDING" });
  expect(await status("deep/y/c")).toMatchObject({ state: "UP_TO_DATE" });
  expect(await blockerNow("deep/x/c")).toEqual(saying("deep/x/a", /has work queued/));
});
