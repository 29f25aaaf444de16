import { describe, expect, test } from "vitest";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { enginesOnOneDatabase, HOUR, refused } from "../support/engine.ts";

const open = enginesOnOneDatabase();
const hours = (...counts: number[]) => counts.map((count) => count * HOUR);
const samplesOf = ({ times, result }) =>
  times.map((time, i) => [time, result[i]]).filter(([, value]) => value !== null);

const HOURLY = "DOUBLE INTERVAL BASE_CYCLE 'hour'";
const DEFINITIONS = {
  filled: "DOUBLE DERIVED AS 'k * r' DEPENDS ON (k FROM kwh, r FROM rate FILL_FORWARD MAX_AGE 'PT9H')",
  fanned: "DOUBLE INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (k VIA $meter(site).kwh FAN SUM)",
  offset: "DOUBLE DERIVED AS 'k - p' DEPENDS ON (k FROM kwh, p FROM kwh OFFSET -2 DEFAULT 0)",
  lagged: "DOUBLE DERIVED AS 'r - p' DEPENDS ON (r FROM rate, p FROM rate OFFSET -1)",
  history: `DOUBLE DERIVED AS 'runningSum(k) + rollingMax(k, "PT5H")' DEPENDS ON (k FROM kwh)`,
  past: `${HOURLY} DERIVED AS 'p / 2 + k' DEPENDS ON (k FROM kwh, p FROM past OFFSET -1 DEFAULT 1)`,
  yesterday: `${HOURLY} DERIVED AS 'k + p / 48' DEPENDS ON (k FROM kwh, p FROM yesterday CYCLE 'day' FUNCTION SUM OFFSET -1 DEFAULT 0)`,
  words: `STRING DERIVED AS 'prev(s) + ">" + s' DEPENDS ON (s FROM mode)`,
  high: "BOOLEAN DERIVED AS '1 / r > 0.3' DEPENDS ON (r FROM rate)",
};

async function openSite(prefix: string, definitions: object, options = {}) {
  const columns = Object.entries(definitions).map(([name, definition]) => `, ${name} ${definition}`);
  const ddl = `CREATE TABLE $meter (kwh ${HOURLY} ROLLUP SUM, site STRING REFERENCES $site);
    CREATE TABLE $site (kwh ${HOURLY} ROLLUP SUM, rate DOUBLE, mode STRING ${columns.join("")})`;
  const site = await open(ddl.replaceAll("$", prefix), options);
  const counts = Array.from({ length: 120 }, (_, i) => i).filter((i) => i % 7 !== 3 && (i < 50 || i > 70));
  const sparse = counts.filter((i) => i % 4 === 0);
  await site.write(
    `${prefix}site/s/kwh`,
    hours(...counts),
    counts.map((i) => (i * 37) % 11),
  );
  await site.write(
    `${prefix}site/s/rate`,
    hours(...sparse),
    sparse.map((i) => i % 5),
  );
  await site.write(
    `${prefix}site/s/mode`,
    hours(...sparse),
    sparse.map((i) => `m${i % 3}`),
  );
  for (const id of ["a", "b"]) await site.write(`${prefix}meter/${id}/kwh`, hours(...counts), counts);
  await site.write(`${prefix}meter/a/site`, [0], ["s"]);
  await site.write(`${prefix}meter/b/site`, hours(10, 80), ["s", null]);
  await site.settle();
  const drill = async (name: string, range = ALL_TIME, first = 1000) =>
    site.engine.drillInto({ stream: await site.find(`${prefix}site/s/${name}`), range, first });
  return { ...site, drill };
}

describe("drillInto", () => {
  test.each([
    ["whole", {}],
    ["paged", { maxIntervals: 16 }],
  ])("gives the stored samples, %s", async (prefix, options) => {
    const { drill, read } = await openSite(prefix, DEFINITIONS, options);
    for (const name of Object.keys(DEFINITIONS)) {
      const stored = await read(`${prefix}site/s/${name}`);
      expect(stored.length, name).toBeGreaterThan(3);
      expect(samplesOf(await drill(name)), name).toEqual(stored);
      const paged = [];
      for (let from = -Infinity; from !== null; ) {
        const page = await drill(name, { from, to: Infinity }, name === "fanned" ? 2 : 23);
        paged.push(...samplesOf(page));
        from = page.next;
      }
      expect(paged, name).toEqual(stored);
    }
  });

  test("shows gaps, offsets, defaults and the stream's own past", async () => {
    const { drill } = await openSite("seen", { offset: DEFINITIONS.offset, past: DEFINITIONS.past });
    expect(await drill("offset", { from: 1, to: Infinity }, 5)).toEqual({
      times: hours(1, 2, 3, 4, 5),
      result: [4, 8, null, -3, 9],
      variables: [
        { name: "k", values: [4, 8, null, 5, 9] },
        { name: "p", values: [0, 0, 4, 8, 0] },
      ],
      next: 6 * HOUR,
    });
    expect((await drill("past", ALL_TIME, 3)).variables[1].values).toEqual([1, 0.5, 4.25]);
  });

  test("does not start from a checkpoint that a write has made stale", async () => {
    const site = await openSite("stale", { history: DEFINITIONS.history }, { maxIntervals: 16 });
    const late = { from: 110 * HOUR, to: Infinity };
    const before = await site.drill("history", late);
    await site.engine.close();
    await site.write("stalesite/s/kwh", [0], [1000]);
    expect((await site.drill("history", late)).result[0]).toBe(before.result[0] + 1000);
  });
});

describe("preview", () => {
  const request = (prefix: string, sql: string, stream: string) => ({
    sql: sql.replaceAll("$", prefix),
    template: `${prefix}site`,
    stream,
    components: ["s"],
    range: ALL_TIME,
    first: 1000,
  });

  test("gives what saving later stores, and stores nothing itself", async () => {
    const { engine, read, settled } = await openSite("try", { x: DEFINITIONS.history });
    const { yesterday: _, ...definitions } = DEFINITIONS;
    for (const [name, definition] of [
      ["x", DEFINITIONS.past.replace("FROM past", "FROM x")],
      ...Object.entries(definitions),
    ]) {
      const asked = request(
        "try",
        `ALTER TABLE $site ${name === "x" ? "ALTER" : "ADD"} COLUMN ${name} ${definition}`,
        name,
      );
      const before = [await engine.catalog(), await read("trysite/s/x")];
      const [{ rows }] = await engine.preview(asked);
      expect([await engine.catalog(), await read("trysite/s/x")]).toEqual(before);
      await engine.applyDdl(asked.sql);
      expect(samplesOf(rows), name).toEqual(await settled(`trysite/s/${name}`));
    }
  });

  test("counts changed, added and removed rows", async () => {
    const { engine } = await openSite("count", {
      x: "DOUBLE DERIVED AS 'if(k == 4, null, k)' DEPENDS ON (k FROM kwh)",
    });
    const sql = `ALTER TABLE $site ALTER COLUMN x DOUBLE DERIVED AS 'if(k == 9, null, min(k, 5))'
      DEPENDS ON (k FROM kwh) EFFECTIVE '1970-01-01T01:00:00Z'`;
    const [preview] = await engine.preview({ ...request("count", sql, "x"), first: 5 });
    expect(preview).toMatchObject({
      rows: { times: hours(1, 2, 3, 4, 5), result: [4, 5, null, 5, null] },
      stored: [null, 8, null, 5, 9],
      changed: 1,
      added: 1,
      removed: 2,
    });
  });

  test("refuses DDL that also changes what the column reads, at any depth", async () => {
    const copy = (of: string) => `DOUBLE DERIVED DEPENDS ON (v FROM ${of})`;
    const { engine } = await openSite("no", {
      a: copy("rate"),
      b: copy("a"),
      c: copy("b"),
      yesterday: DEFINITIONS.yesterday,
    });
    const doubled = "ALTER TABLE $site ALTER COLUMN a DOUBLE DERIVED AS '2 * v' DEPENDS ON (v FROM rate)";
    await expect(engine.preview(request("no", doubled, "c"))).rejects.toThrow("also changes nosite.a, which nosite.c");
    const own = `ALTER TABLE $site ALTER COLUMN yesterday ${DEFINITIONS.yesterday.replace("48", "50")}`;
    await expect(engine.preview(request("no", own, "yesterday"))).rejects.toThrow("reads its own stored rows");
    await refused(engine.preview(request("no", doubled, "rate")), "BAD_VALUE");
    await refused(engine.preview({ ...request("no", doubled, "a"), components: ["absent"] }), "NOT_FOUND");
    await refused(
      engine.preview({ ...request("no", doubled, "a"), components: Array(101).fill("s") }),
      "LIMIT_EXCEEDED",
    );
  });
});
