// Whatever its options, a script's variable holds what a formula's does, through writes, deletes and moved links.
import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";

const open = enginesOnOneDatabase();
const ROUNDS = Number(process.env.RUNS ?? 5);
/** Berlin's clocks go back on the third day. */
const START = Date.UTC(2025, 9, 24);
const [BACK, AHEAD] = [5 * HOUR, 1.5 * HOUR];

const VARIABLES = [
  "FROM v CYCLE 'day' FUNCTION SUM",
  "FROM v CYCLE 'hour' FUNCTION AVG FILL_FORWARD",
  "FROM v CYCLE 'day' FUNCTION MAX OFFSET -1",
  "FROM v CYCLE 'day' FUNCTION TWA",
  "FROM v CYCLE 'hour' FUNCTION DELTA",
  "FROM v CYCLE 'day' FUNCTION NONGAPCOUNT",
  "FROM v CYCLE 'hour' FUNCTION SUM DEFAULT 7",
  "VIA site.SITE.w",
  "VIA site.SITE.w FILL_FORWARD",
  "VIA site.SITE.w CYCLE 'day' FUNCTION SUM",
  "VIA site.SITE.w CYCLE 'day' FUNCTION LAST FILL_FORWARD",
  "VIA site.SITE.TABLE(site).v FAN MAX FILL_FORWARD",
  "VIA site.SITE.TABLE(site).v CYCLE 'day' FUNCTION SUM FAN SUM",
  "VIA site.SITE.TABLE(site).v CYCLE 'hour' FAN CARDINALITYCOUNT",
];

test.each(VARIABLES.map((variable, i) => [variable, i]))("%s", async (variable, seed) => {
  const [table, site] = [`t${seed}`, `s${seed}`];
  const depends = `DEPENDS ON (x ${variable.replace("SITE", site).replace("TABLE", table)})`;
  const cycle = /CYCLE '\w+'/.exec(variable)?.[0];
  const kind = cycle ? `INTERVAL BASE_${cycle}` : "";
  const { write, remove, settled } = await open(
    `
    CREATE TABLE ${site} (w DOUBLE);
    CREATE TABLE ${table} (v DOUBLE, site STRING REFERENCES ${site}, plain DOUBLE ${kind} DERIVED ${depends},
      SCRIPT rows LANGUAGE js ${kind} OUTPUTS (count DOUBLE) ${depends} AS $$ count = state.n = (state.n ?? 0) + 1 $$,
      SCRIPT pages LANGUAGE js SERIES PAGE 'hour' LOOK_BACK 'PT5H' LOOK_AHEAD 'PT90M' OUTPUTS (same DOUBLE, total DOUBLE)
        ${depends} AS $$ same = x; total = { times: [page.from], values: [x.values.reduce((a, b) => a + b, 0)] } $$
    ) WITH (TIMEZONE_ID = 'Europe/Berlin')`,
    seed % 2 ? { maxIntervals: 30 } : {},
  );
  const random = seeded(seed + 1);
  const moment = () => START + random(6 * 96) * 900_000;
  const someTimes = (most) => [...new Set(listOf(1 + random(most), moment))];
  const either = () => (variable.includes("FAN") ? "cd"[random(2)] : "c");
  const stream = () => (variable.includes("v ") ? `${table}/${either()}/v` : `${site}/${"ab"[random(2)]}/w`);
  const sample = (path, times = someTimes(4)) =>
    write(
      path,
      times,
      listOf(times.length, () => random(50)),
    );
  const changes = [
    () => sample(stream()),
    () => sample(stream(), [moment()]),
    (from = moment()) => remove(stream(), { from, to: from + random(60) * HOUR + 1 }),
    () => write(`${table}/${either()}/site`, [moment()], ["ab"[random(2)]]),
  ];
  for (const path of [`${site}/a/w`, `${site}/b/w`, `${table}/c/v`, `${table}/d/v`]) await sample(path);
  for (const id of "cd") await write(`${table}/${id}/site`, [START], ["a"]);

  for (let round = 0; round < ROUNDS; round++) {
    const plain = await settled(`${table}/c/plain`);
    const total = [...new Set(plain.map(([time]) => time - (time % HOUR)))].map((page) => [
      page,
      plain.reduce((sum, [time, x]) => (time >= page - BACK && time < page + HOUR + AHEAD ? sum + x : sum), 0),
    ]);
    const count = plain.map(([time], i) => [time, i + 1]);
    for (const [name, samples] of Object.entries({ same: plain, total, count })) {
      expect(await settled(`${table}/c/${name}`), `${name} in round ${round}`).toEqual(samples);
    }
    await changes[(seed + round) % changes.length]();
  }
});
