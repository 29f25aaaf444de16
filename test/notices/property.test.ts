// Search further with, for example, SEED=7 RUNS=200 npx vitest run test/notices/property.test.ts
import { expect, test } from "vitest";
import type { Engine } from "../../api/engine/api.ts";
import { nameOf } from "../../api/engine/diagnose/status/obstacles.ts";
import { type Dice, diceFor } from "../model/dice.ts";
import { HOUR, series } from "../support/engine.ts";
import { refOf } from "../support/server.ts";
import { type Data, DEFINITIONS, expectedNotices, isModelled } from "./model.ts";
import { allNotices, DAY, findingsOf, JUNE, scenes } from "./scene.ts";

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 4);

const scene = scenes();

const IDS = { meter: ["m0", "m1"], customer: ["c0", "c1"], region: ["r0", "r1"] };
const STREAMS = {
  meter: ["kwh", "kwh", "gas", "kw", "reg", "count", "customerId", "customerId", "payerId"],
  customer: ["rate", "price", "regionId"],
  region: ["tax"],
};
const isLink = (stream: string) => stream.endsWith("Id");

function drawSample(dice: Dice, stream: string): [number, unknown] {
  const isHourly = ["kwh", "gas", "price"].includes(stream);
  const time = JUNE + dice.below(16) * HOUR + (isHourly ? 0 : dice.pick([0, 0, HOUR / 2]));
  if (isLink(stream))
    return [
      time,
      dice.pick([null, "nobody", ...IDS[stream === "regionId" ? "region" : "customer"].flatMap((id) => [id, id])]),
    ];
  const isStray = stream === "reg" && dice.chance(0.15);
  return [isStray ? time - dice.pick([400, 800]) * DAY : time, dice.pick([1, 2, 2, 3, null])];
}

/** Makes one random change to the engine and to the data. */
async function change(dice: Dice, engine: Engine, data: Data): Promise<unknown> {
  const template = dice.pick(["meter", "meter", "meter", "customer", "customer", "region"]);
  const id = dice.pick(IDS[template]);
  const component = `${template}/${id}`;
  if (dice.chance(0.03)) return data.delete(component) && engine.deleteComponents(template, [id]);
  const streams = data.get(component) ?? {};
  data.set(component, streams);
  await engine.createComponents(template, [id]);
  const stream = dice.pick(STREAMS[template]);
  streams[stream] ??= new Map();
  const stored = streams[stream];
  if (dice.chance(0.2)) {
    const from = dice.chance(0.3) ? -Infinity : JUNE + dice.below(16) * HOUR;
    const to = Math.max(from, JUNE) + dice.below(8) * HOUR;
    for (const time of stored.keys()) if (time >= from && time < to) stored.delete(time);
    return engine.deleteSamples(refOf(`${component}/${stream}`), { from, to });
  }
  const samples = new Map(dice.some(1, isLink(stream) ? 2 : 6, () => drawSample(dice, stream)));
  for (const [time, value] of samples) {
    if (value === null && !isLink(stream)) stored.delete(time);
    else stored.set(time, value);
  }
  return engine.writeSamples([series(`${component}/${stream}`, [...samples.keys()], [...samples.values()])]);
}

async function stateOf(engine: Engine) {
  expect(await engine.settle(60_000)).toBe(true);
  const notices = await allNotices(engine);
  const waiting = await engine.listInState("WAITING", { template: null, after: [], first: 1000 });
  return {
    // How often a stream has failed, and which of its members its error names first, do depend on its past.
    notices: notices
      .filter(({ cause }) => cause !== "failed")
      .map(({ stream, cause, count, from, to }) => `${nameOf(stream)} ${cause} ${count} ${from} ${to}`)
      .sort(),
    waiting: waiting.map(({ item }) => nameOf(item)).sort(),
  };
}

async function loadAtOnce(data: Data) {
  const { engine } = await scene(DEFINITIONS);
  for (const component of data.keys())
    await engine.createComponents(refOf(component).template, [refOf(component).component]);
  const all = [...data].flatMap(([component, streams]) =>
    Object.entries(streams).map(([name, samples]) =>
      series(`${component}/${name}`, [...samples.keys()], [...samples.values()]),
    ),
  );
  await engine.writeSamples(all);
  return stateOf(engine);
}

test.each(diceFor(SEED, RUNS).map((dice, run) => [run, dice] as const))(
  "notices depend only on the stored data, not on the order of writes or on paging: run %i",
  async (_, dice) => {
    const { engine } = await scene(DEFINITIONS, { maxIntervals: dice.pick([2, 5, 1000]) });
    await engine.loadReference("map", JUNE, { 1: 1, 3: null });
    const data: Data = new Map();
    for (let round = 0; round < 20; round++) {
      for (let count = 1 + dice.below(6); count > 0; count--) await change(dice, engine, data);
      const { notices } = await stateOf(engine);
      expect(notices.filter(isModelled)).toEqual(expectedNotices(data).sort());
    }
    expect(await findingsOf(engine)).toEqual([]);
    const state = await stateOf(engine);
    expect(state.notices).not.toEqual([]);
    await engine.close();
    expect(await loadAtOnce(data)).toEqual(state);
  },
  120_000,
);
