// Registers and long intervals, against figures worked out on paper.
import { expect, test } from "vitest";
import { saveCatalog } from "../../api/language/stored.ts";
import { RESTRUCTURING } from "../../db/connection/openings.ts";
import { replaceCatalog } from "../../db/queries/catalog.ts";
import { enginesOnOneDatabase, HOUR, refused } from "../support/engine.ts";

const open = enginesOnOneDatabase();
const DAY = 24 * HOUR;
const on = (date: string) => Date.parse(`2025-${date.includes("T") ? date : `${date}T00:00`}Z`);
const JUNE = on("06-01");
const by = (cycle: string) => `DOUBLE INTERVAL BASE_CYCLE '${cycle}'`;

let tables = 0;

async function fleet(ddl: string, options = {}) {
  const suffix = tables++;
  const named = (text: string) => text.replace(/\b(meter|tenant)\b/g, `$1${suffix}`);
  const opened = await open(named(ddl), options);
  const { engine } = opened;
  const find = (path: string) => opened.find(named(path));
  return {
    ...opened,
    apply: (sql: string) => engine.applyDdl(named(sql)),
    tenants: (...ids: string[]) => engine.createComponents(named("tenant"), ids),
    write: (path: string, samples: Record<string, unknown>) =>
      opened.write(named(path), Object.keys(samples).map(on), Object.values(samples)),
    hourly: (path: string, values: number[]) =>
      opened.write(
        named(path),
        values.map((_, i) => JUNE + (i + 1) * HOUR),
        values,
      ),
    values: async (path: string) => (await opened.settled(named(path))).map(([, value]) => value),
    async notices(path: string, prefix = "") {
      await opened.settle();
      const [all = []] = await engine.notices([await find(path)]);
      return all.filter(({ cause }) => cause.startsWith(prefix)).map(({ cause, count, from }) => [cause, count, from]);
    },
    notes: async (path: string, at: number) =>
      (await engine.explain(await find(path), at, 10)).variables[0].members[0].notes,
    async differences(template: string) {
      const found = [];
      for await (const { findings } of engine.verify(named(template))) found.push(...findings);
      return found;
    },
  };
}

test.each([
  ["a spike", "", [5000, 5001, 65535, 5003, 5004], 4, "counterGlitch"],
  ["a dip of two values", "", [5000, 5001, 0, 1, 0, 5004, 5005], 5, "counterGlitch"],
  ["a spike and a dip together", "", [5000, 5001, 0, 65535, 5004], 4, "counterGlitch"],
  ["a spike on a new meter", "", [1, 2, 3, 65535, 4], 3, "counterGlitch"],
  ["a busy hour, which is use", "", [5000, 5001, 5900, 5901], 901, null],
  ["sessions from 0", "", [0, 7, 0, 11, 0, 11], 29, null],
  ["sessions that say so", "RESTARTS", [40, 41, 0, 42, 30], 73, null],
  ["jitter between sessions", "RESTARTS", [40, 41, 40.9, 41, 42], 2, null],
  ["a wrap", "WRAPS 1000", [980, 990, 15, 20], 40, null],
  ["a reset far from the wrap", "WRAPS 100000", [680, 700, 15, 30], 50, null],
  ["a correction", "", [680, 700, 690, 692], 12, "counterCorrection"],
  ["an exchange for a lower dial", "", [5000, 5150, 2000, 2160], 310, "counterExchange"],
  ["an exchange for a near dial", "", [30000, 31000, 27000, 28000], 2000, "counterExchange"],
  ["an exchange for a higher dial", "MAX_RATE 50 PER 'hour'", [5000, 5001, 80000, 80002], 3, "counterExchange"],
  ["exactly the top rate", "MAX_RATE 0.3 PER 'hour'", [0.1, 0.4, 0.7], 0.6, null],
  ["a fall to below 0", "", [5000, 5001, -1], 1, "counterExchange"],
])("counts %s", async (_, clauses, readings, used, cause) => {
  const { hourly, values, notices } = await fleet(`CREATE TABLE meter (reg DOUBLE COUNTER ${clauses},
    used ${by("day")} DERIVED DEPENDS ON (x FROM reg FUNCTION DELTA))`);
  await hourly("meter/m/reg", readings);
  expect(await values("meter/m/used")).toEqual([used]);
  expect(await notices("meter/m/used")).toEqual(cause ? [[cause, 1, JUNE]] : []);
});

test("spreads an outage, unless it is too long or the register holds whole numbers", async () => {
  const daily = (name: string, source: string) => `${name} ${by("day")} DERIVED DEPENDS ON (x FROM ${source})`;
  const { write, values, notes } =
    await fleet(`CREATE TABLE meter (reg DOUBLE COUNTER ROLLUP DELTA, pulses LONG COUNTER ROLLUP DELTA,
    ${daily("used", "reg")}, ${daily("as_read", "reg NO_SPREAD")}, ${daily("recent", "reg MAX_AGE 'P2D'")},
    ${daily("counted", "pulses")}, ${daily("even", "pulses SPREAD")})`);
  for (const name of ["reg", "pulses"]) await write(`meter/m/${name}`, { "06-01": 100, "06-02": 110, "06-05": 170 });
  for (const name of ["used", "even"]) expect(await values(`meter/m/${name}`)).toEqual([10, 20, 20, 20]);
  for (const name of ["as_read", "recent", "counted"]) expect(await values(`meter/m/${name}`)).toEqual([10, 60]);
  expect(await notes("meter/m/used", on("06-03"))).toEqual([
    "The step of 60 from 2025-06-02T00:00:00Z to 2025-06-05T00:00:00Z is shared by time: 33.33% of it counts here, which is 20.",
  ]);
  await write("meter/m/reg", { "06-03": 112 });
  expect(await values("meter/m/used")).toEqual([10, 2, 29, 29]);
});

test("gives a time filter its share of a step", async () => {
  const { write, values } = await fleet(`CREATE TIME FILTER 'small hours' HOURS '00:00' TO '06:00';
    CREATE TABLE meter (reg DOUBLE COUNTER, night ${by("day")} DERIVED DEPENDS ON (x FROM reg FUNCTION DELTA TIME_FILTER 'small hours'))`);
  await write("meter/m/reg", { "06-01": 0, "06-03": 48 });
  expect(await values("meter/m/night")).toEqual([6, 6]);
});

test.each([
  ["regular", "", { "01-01": 1000, "02-01": 1310 }],
  ["monthly", "INTERVAL BASE_CYCLE 'month'", { "01-01": 1000, "02-01": 1280 }],
])("shares a %s register's step between two tenants", async (kind, clause, readings) => {
  const { write, values, tenants } =
    await fleet(`CREATE TABLE meter (reg DOUBLE ${clause} COUNTER ROLLUP DELTA, t STRING REFERENCES tenant);
    CREATE TABLE tenant (used ${by("month")} DERIVED DEPENDS ON (x VIA meter(t).reg FAN SUM))`);
  await tenants("A", "B");
  await write("meter/m/t", { "01-01": "A", [kind === "regular" ? "01-25" : "02-25"]: "B" });
  await write("meter/m/reg", readings);
  expect([await values("tenant/A/used"), await values("tenant/B/used")]).toEqual([
    [240],
    [kind === "regular" ? 70 : 40],
  ]);
});

test("shares a month's total by time, with a notice until the variable chooses", async () => {
  const used = (name: string, option: string) =>
    `${name} DOUBLE DERIVED DEPENDS ON (x VIA meter(t).monthly FAN SUM ${option})`;
  const { write, values, tenants, notices, notes } = await fleet(`
    CREATE TABLE meter (monthly ${by("month")} ROLLUP SUM, t STRING REFERENCES tenant);
    CREATE TABLE tenant (${used("used", "")}, ${used("accepted", "SPREAD")}, ${used("whole", "NO_SPREAD")})`);
  await tenants("A", "B");
  await write("meter/m/t", { "01-01": "A", "02-28": "B" });
  await write("meter/m/monthly", { "01-01": 100, "02-01": 672 });
  for (const name of ["used", "accepted"]) {
    expect([await values(`tenant/A/${name}`), await values(`tenant/B/${name}`)]).toEqual([[100, 648], [24]]);
  }
  expect([await values("tenant/A/whole"), await values("tenant/B/whole")]).toEqual([[100], [672]]);
  expect(await notices("tenant/A/used")).toEqual([["sharedInterval", 1, on("02-01")]]);
  for (const name of ["accepted", "whole"]) expect(await notices(`tenant/B/${name}`)).toEqual([]);
  expect(await notes("tenant/B/used", on("02-01"))).toEqual([
    expect.stringMatching(/total of 672 .* 3.571% .* is 24\.$/),
  ]);
  await write("meter/m/t", { "02-01": "B" });
  expect([await values("tenant/B/used"), await notices("tenant/B/used")]).toEqual([[672], []]);
});

test("puts a week's share into the month in which the link ends", async () => {
  const { write, values, tenants } =
    await fleet(`CREATE TABLE meter (weekly ${by("week")} ROLLUP SUM, t STRING REFERENCES tenant);
    CREATE TABLE tenant (used ${by("month")} DERIVED DEPENDS ON (x VIA meter(t).weekly FAN SUM))`);
  await tenants("A", "B");
  await write("meter/m/weekly", { "01-20": 7, "01-27": 70 });
  await write("meter/m/t", { "01-01": "A" });
  expect(await values("tenant/A/used")).toEqual([7, 70]);
  await write("meter/m/t", { "02-01": "B" });
  expect([await values("tenant/A/used"), await values("tenant/B/used")]).toEqual([[57], [20]]);
});

test("explains what the rules made of each reading", async () => {
  const { hourly, notes } = await fleet(`CREATE TABLE meter (reg DOUBLE COUNTER,
    used ${by("day")} DERIVED DEPENDS ON (x FROM reg FUNCTION DELTA))`);
  await hourly("meter/m/reg", [5000, 5010, 65535, 5020, 2000, 2010, 5]);
  expect(await notes("meter/m/used", JUNE)).toEqual([
    "The reading of 65535 at 2025-06-01T03:00:00Z is taken for a bad one, and ignored.",
    "The reading of 2000 at 2025-06-01T05:00:00Z is taken for a new meter's, which is a step of 0.",
    "The reading of 5 at 2025-06-01T07:00:00Z follows a reset, which is a step of 5.",
  ]);
});

test("fails a spread over too many rows before it starts", async () => {
  const { engine, settle, write, status } = await open(`CREATE TABLE slow (reg DOUBLE COUNTER,
    used ${by("second")} DERIVED DEPENDS ON (x FROM reg FUNCTION DELTA))`);
  await write("slow/m/reg", [JUNE - 4000 * DAY, JUNE], [0, 1]);
  await settle();
  expect(await status("slow/m/used")).toMatchObject({
    state: "FAILED",
    error: expect.stringContaining("MAX_DERIVED_ROWS"),
  });
  await engine.applyDdl("DROP TABLE slow");
});

test("refuses new shares in whole numbers, but runs a stored column as it ran before", async () => {
  const used = "used LONG INTERVAL BASE_CYCLE 'day' DERIVED DEPENDS ON (x FROM reg FUNCTION DELTA)";
  const { engine, database, apply, write, values } = await fleet(`CREATE TABLE meter (reg DOUBLE, ${used})`);
  await refused(apply("ALTER TABLE meter ALTER COLUMN reg DOUBLE COUNTER"), "BAD_DEFINITION");
  const stored = saveCatalog(await engine.catalog()).replace(
    "reg DOUBLE,\\n  used LONG",
    "reg DOUBLE COUNTER,\\n  used LONG",
  );
  await database.transaction(RESTRUCTURING, (tx) => replaceCatalog(tx, stored));
  await write("meter/m/reg", { "06-01": 0, "06-04": 10 });
  expect(await values("meter/m/used")).toEqual([10]);
  await apply(`ALTER TABLE meter ADD COLUMN other DOUBLE; ALTER TABLE meter ALTER COLUMN ${used}`);
  expect((await engine.catalog()).objections).toMatchObject([{ message: expect.stringContaining("NO_SPREAD") }]);
  await expect(apply(`ALTER TABLE meter ADD COLUMN more${used}`)).rejects.toThrow("NO_SPREAD");
  await apply(`ALTER TABLE meter ALTER COLUMN ${used.replace("DELTA", "DELTA NO_SPREAD")}`);
  expect((await engine.catalog()).objections).toEqual([]);
});

test.each(["", "POINT"])(
  "notes the rows that a %s rate of an earlier type would have priced, wherever the link begins",
  async (kind) => {
    const { write, hourly, apply, tenants, notices, differences } =
      await fleet(`CREATE TABLE tenant (rate DOUBLE ${kind});
    CREATE TABLE meter (kwh ${by("hour")}, t STRING REFERENCES tenant,
      cost DOUBLE DERIVED AS 'k * r' DEPENDS ON (k FROM kwh, r VIA t.tenant.rate))`);
    await tenants("A");
    await write("tenant/A/rate", { [kind ? "07-01" : "05-01"]: 0.5 });
    await hourly("meter/m/kwh", [1, 2, 3, 4]);
    await write("meter/m/t", { "06-01T03:00": "A" });
    await apply(`ALTER TABLE tenant ALTER COLUMN rate INTEGER ${kind}`);
    expect(await notices("meter/m/cost", "unpromoted")).toEqual([["unpromoted", 2, JUNE + 3 * HOUR]]);
    await write("meter/m/t", { "04-01": "A" });
    expect(await notices("meter/m/cost", "unpromoted")).toEqual([["unpromoted", 4, JUNE + HOUR]]);
    expect(await differences("meter")).toEqual([]);
  },
);

test("measures MAX_AGE to the clock while a row is unfinished, and expires a value on time", async () => {
  let now = on("06-01T10:00") + 10_000;
  const { write, values } = await fleet(
    `CREATE TABLE meter (temp DOUBLE, seen ${by("hour")} DERIVED DEPENDS ON (t FROM temp FILL_FORWARD MAX_AGE 'PT10M' DEFAULT -1) UNTIL NOW)`,
    { clock: () => now },
  );
  await write("meter/m/temp", { "06-01T09:58": 21 });
  expect(await values("meter/m/seen")).toEqual([21, 21]);
  now = on("06-01T10:08");
  expect(await values("meter/m/seen")).toEqual([21, 21]);
  now++;
  expect(await values("meter/m/seen")).toEqual([21, -1]);
});

test("rounds sum() once", async () => {
  const { write, values } = await fleet(
    `CREATE TABLE meter (n LONG, total LONG DERIVED AS 'sum(a, 2, -a)' DEPENDS ON (a FROM n))`,
  );
  await write("meter/m/n", { "06-01": Number.MAX_SAFE_INTEGER });
  expect(await values("meter/m/total")).toEqual([2]);
});
