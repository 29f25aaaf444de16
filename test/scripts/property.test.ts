// Any order and batching of the same writes gives the outputs that one plain pass over the final data gives.
import { expect, test } from "vitest";
import { enginesOnOneDatabase, HOUR, series } from "../support/engine.ts";
import { listOf, seeded } from "../support/random.ts";
import { inBothLanguages, python } from "./languages.ts";

const open = enginesOnOneDatabase();
const DAY = 24 * HOUR;
const RUNS = Number(process.env.RUNS ?? 4);

/** Makes a call outlast a turn of the deriver, so that its job is paused while further writes arrive. */
const dawdling = (pick) => pick("for (let i = 0; i < 3e5; i++);", "import time as clock; clock.sleep(0.04)");

const ddlOf = (name, language, pick, pause) => `
  CREATE TABLE ${name}_site (gain DOUBLE);
  CREATE TABLE ${name} (x DOUBLE, y DOUBLE INTERVAL BASE_CYCLE 'hour', site STRING REFERENCES ${name}_site,
    SCRIPT walk LANGUAGE ${language} OUTPUTS (level DOUBLE, phase STRING)
      DEPENDS ON (v FROM x, g VIA site.${name}_site.gain DEFAULT 1, old FROM x OFFSET -1 DEFAULT 0) AS $$${pick(
        `if (time % 5820000 === 0 || v === 77) { ${pause} } state.level = v === 0 ? 0 : (state.level ?? 0) + v * g - old; level = state.level; if (v % 3) phase = "p" + v % 3;`,
        `
        if time.timestamp() % 5820 == 0 or v == 77: ${pause}
        level = state["level"] = 0 if v == 0 else state.get("level", 0) + v * g - old
        if v % 3: phase = f"p{v % 3:g}"`,
      )}$$,
    SCRIPT around LANGUAGE ${language} SERIES LOOK_BACK 'PT5H' LOOK_AHEAD 'PT2H' OUTPUTS (share DOUBLE, late DOUBLE)
      DEPENDS ON (v FROM x, w FROM y FILL_FORWARD) AS $$${pick(
        `${pause} const total = [...v.values, ...w.values].reduce((a, b) => a + b, 0);
         share = { times: v.times, values: v.values.map((value) => total - value) };
         late = { times: [page.to - 1], values: [w.times.length] };`,
        `
        ${pause}
        share = v.sum() + w.sum() - v
        late = pd.Series([len(w)], [page.right - pd.Timedelta("1ms")])`,
      )}$$,
    twice DOUBLE DERIVED AS 'n * 2' DEPENDS ON (n FROM late))
    WITH (EARLIEST = '1970-01-01T00:00:00Z')`;

const sorted = (map) => [...map].filter(([, value]) => value !== null).sort(([a], [b]) => a - b);
const within = (samples, from, to) => samples.filter(([time]) => time >= from && time < to);
const total = (samples) => samples.reduce((sum, [, value]) => sum + value, 0);

function expected({ x, y, site }, gains) {
  const [level, phase, share, twice] = [[], [], [], []];
  const xs = sorted(x);
  for (const [i, [time, v]] of xs.entries()) {
    const g = gains[sorted(site).findLast(([since]) => since <= time)?.[1]] ?? 1;
    level.push([time, v === 0 ? 0 : (level.at(-1)?.[1] ?? 0) + v * g - (xs[i - 1]?.[1] ?? 0)]);
    if (v % 3) phase.push([time, `p${v % 3}`]);
  }
  const ys = sorted(y);
  const filled = listOf(ys.length > 0 ? (ys.at(-1)[0] - ys[0][0]) / HOUR + 1 : 0, (i) => ys[0][0] + i * HOUR).map(
    (hour) => [hour, ys.findLast(([since]) => since <= hour)[1]],
  );
  for (let day = 0; day < 12 * DAY; day += DAY) {
    if (within([...xs, ...filled], day, day + DAY).length === 0) continue;
    const [v, w] = [xs, filled].map((samples) => within(samples, day - 5 * HOUR, day + 26 * HOUR));
    for (const [time, value] of within(xs, day, day + DAY)) share.push([time, total(v) + total(w) - value]);
    twice.push([day + DAY - 1, 2 * w.length]);
  }
  return { level, phase, share, twice };
}

inBothLanguages((language, pick) => {
  test.each(listOf(RUNS, (seed) => seed + 1))("seed %i", async (seed) => {
    const random = seeded(seed);
    const name = `${language}${seed}`;
    const isLong = seed % 2 === 0;
    const isRushed = seed % 4 === 0 || seed % 4 === 3;
    const pause = isRushed ? dawdling(pick) : pick("", "pass");
    const options = { python, ...(!isLong && { maxIntervals: 8 + random(40) }) };
    const { engine, write, settle, settled } = await open(ddlOf(name, language, pick, pause), options);
    const gains = { a: 2, b: 5 };
    for (const [id, gain] of Object.entries(gains)) await write(`${name}_site/${id}/gain`, [-DAY], [gain]);

    const start = () => random(2) * 6 * DAY;
    const final = {
      x: new Map(listOf(isLong ? 3500 : 90, () => [start() + random(3 * 1440) * 60_000, random(isLong ? 900 : 12)])),
      y: new Map(listOf(12, () => [DAY + random(90) * HOUR, random(10)])),
      site: new Map(listOf(3, () => [random(9 * 24) * HOUR, random(2) ? "a" : "b"])),
    };
    for (const component of ["first", "second"]) {
      // Strays are written and removed again, and some samples are wrong before they are right.
      const strays = listOf(6, () => [random(2) ? "x" : "y", (200 + random(80)) * HOUR]).filter(
        ([stream, time]) => !final[stream].has(time),
      );
      const wrong = [...strays, ...[...final.x.keys()].slice(0, 8).map((time) => ["x", time])].map((each) => [
        ...each,
        77,
      ]);
      const right = Object.entries(final).flatMap(([stream, samples]) => [...samples].map((each) => [stream, ...each]));
      const shuffled = (writes) =>
        writes
          .map((each) => [random(1e6), each])
          .sort(([a], [b]) => a - b)
          .map(([, each]) => each);
      const queue = [...shuffled(wrong), ...shuffled([...right, ...strays.map((each) => [...each, null])])];
      while (queue.length > 0) {
        const batch = queue.splice(0, 1 + random(queue.length > 12 ? queue.length : 3));
        await engine.writeSamples(
          batch.map(([stream, time, value]) => series(`${name}/${component}/${stream}`, [time], [value])),
        );
        if (isRushed) await engine.settle(random(100));
        else if (random(3) > 0) await settle();
      }
      for (const [stream, samples] of Object.entries(expected(final, gains))) {
        expect(await settled(`${name}/${component}/${stream}`), `${component}/${stream}`).toEqual(samples);
      }
    }
  });
});
