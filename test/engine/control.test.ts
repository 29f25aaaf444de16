import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { enginesOnOneDatabase, HOUR, NOW, refused, series } from "../support/engine.ts";

const open = enginesOnOneDatabase();
const MINUTE = 60_000;

/** Waits for the write's own dependents without hurrying any schedule. */
const writeAndWait = async (engine, path: string, times: number[], values: unknown[]) =>
  expect(await engine.writeSamples([series(path, times, values)], { waitMs: 30_000 })).toEqual({
    count: times.length,
    settled: true,
  });

test("scheduled rows wait for the boundary, and a settle does not", async () => {
  let now = NOW;
  const { engine, read, status, settled, settle, write } = await open(
    `CREATE TABLE planned (v DOUBLE, w DOUBLE, prompt DOUBLE DERIVED DEPENDS ON (w FROM w),
      d DOUBLE DERIVED AS 'v * 2' DEPENDS ON (v FROM v) SCHEDULE 'hour',
      dd DOUBLE DERIVED AS 'd + 1' DEPENDS ON (d FROM d) SCHEDULE 'day')`,
    { clock: () => now, maxIntervals: 2 },
  );
  await engine.createComponents("planned", ["a"]);
  await settle();
  const times = [1, 2, 3, 4, 5];
  await writeAndWait(engine, "planned/a/v", times, times);
  expect([await read("planned/a/d"), (await status("planned/a/d")).state]).toEqual([[], "PENDING"]);

  now += 39 * MINUTE;
  await writeAndWait(engine, "planned/a/w", [1], [1]);
  expect(await read("planned/a/d")).toEqual([]);
  now += MINUTE;
  await expect.poll(() => read("planned/a/d"), { timeout: 20_000 }).toEqual(times.map((time) => [time, 2 * time]));
  expect(await read("planned/a/dd")).toEqual([]);

  await write("planned/a/v", [1], [10]);
  expect((await settled("planned/a/dd")).map(([, value]) => value)).toEqual([21, 5, 7, 9, 11]);
  expect((await status("planned/a/dd")).state).toBe("UP_TO_DATE");
});

test("a job of too many rows fails and names its cause; three failures throttle it until a run succeeds", async () => {
  const { engine, write, settle, status, read, remove } = await open(`CREATE TABLE stretched (v DOUBLE,
    d DOUBLE INTERVAL BASE_CYCLE 'second' DERIVED DEPENDS ON (v FROM v FILL_FORWARD)) WITH (AHEAD = 'P1000Y')`);
  const typo = Date.UTC(2206, 0, 1);
  await write("stretched/a/v", [NOW, NOW + 1000], [1, 2]);
  await settle();
  await writeAndWait(engine, "stretched/a/v", [typo], [3]);
  await writeAndWait(engine, "stretched/b/v", [NOW], [7]);
  expect(await status("stretched/a/d")).toMatchObject({
    state: "FAILED",
    error: expect.stringMatching(/MAX_DERIVED_ROWS.*stretched\/a\/v at 2206-01-01T00:00:00Z/),
  });
  expect(await read("stretched/b/d")).toEqual([[NOW, 7]]);

  await writeAndWait(engine, "stretched/a/v", [NOW], [4]);
  await writeAndWait(engine, "stretched/a/v", [NOW], [5]);
  expect((await status("stretched/a/d")).state).toBe("THROTTLED");
  await writeAndWait(engine, "stretched/a/v", [typo], [null]);
  expect([(await status("stretched/a/d")).state, (await read("stretched/a/d"))[0]]).toEqual(["THROTTLED", [NOW, 1]]);

  await settle();
  expect(await status("stretched/a/d")).toMatchObject({ state: "UP_TO_DATE", error: null });
  expect(await read("stretched/a/d")).toEqual([
    [NOW, 5],
    [NOW + 1000, 2],
  ]);
  await remove("stretched/a/v");
});

test("a stream that fails the whole transaction holds up no other, and can be derived again", async () => {
  const { engine, database, settle, status, read, find } = await open(
    "CREATE TABLE poisoned (v DOUBLE, d DOUBLE DERIVED DEPENDS ON (v FROM v))",
  );
  const ids = Array.from({ length: 20 }, (_, i) => `c${i}`);
  await engine.createComponents("poisoned", ids);
  const { component, column } = await find("poisoned/c7/d");
  const execute = (statement: string) =>
    database.transaction("", async (tx) => void (await tx.execute(sql.raw(statement))));
  await execute(
    `alter table chunks add constraint refusing check (component <> ${component.key} or column_id <> ${column.id})`,
  );
  const times = Array.from({ length: 100 }, (_, i) => i * HOUR);
  await engine.writeSamples(ids.map((id) => series(`poisoned/${id}/v`, times, times)));
  await settle();
  expect(await status("poisoned/c7/d")).toMatchObject({ state: "FAILED", error: expect.stringContaining("refusing") });
  for (const id of ids) expect(await read(`poisoned/${id}/d`)).toHaveLength(id === "c7" ? 0 : 100);

  await execute("alter table chunks drop constraint refusing");
  const request = { template: "poisoned", stream: "d", components: ["c7"], range: ALL_TIME };
  expect(await engine.rederive(request)).toBe(1);
  await settle();
  expect([(await status("poisoned/c7/d")).state, (await read("poisoned/c7/d")).length]).toEqual(["UP_TO_DATE", 100]);
  expect(await engine.rederive({ ...request, components: null })).toBe(20);
  await settle();
  expect(await engine.backlogs([column])).toEqual([{ streams: 20, queued: 0, from: null }]);
  await refused(engine.rederive({ ...request, components: ["nobody"] }), "NOT_FOUND");
  await refused(engine.rederive({ ...request, stream: "v" }), "BAD_VALUE");
});

test("a write waits for its own dependents at every depth, and not for a backfill", async () => {
  const { engine, write, read, settle, find } = await open(
    `CREATE TABLE slow (v DOUBLE, d DOUBLE INTERVAL BASE_CYCLE 'second' DERIVED DEPENDS ON (v FROM v FILL_FORWARD))
      WITH (EARLIEST = '1970-01-01');
    CREATE TABLE quick (v DOUBLE, a DOUBLE DERIVED AS 'v + 1' DEPENDS ON (v FROM v), b DOUBLE DERIVED AS 'a + 1' DEPENDS ON (a FROM a))`,
    { maxIntervals: 10 },
  );
  await write("slow/a/v", [0, 1000 * HOUR], [1, 2]);
  await writeAndWait(engine, "quick/a/v", [5], [1]);
  expect(await read("quick/a/b")).toEqual([[5, 3]]);
  expect(await engine.backlogs([(await find("slow/a/d")).column])).toMatchObject([{ streams: 1, queued: 1 }]);
  await engine.applyDdl("DROP TABLE slow");
  await settle();
});
