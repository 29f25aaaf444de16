// Long histories of one counter, which climb, stand still and misbehave, against the model.
import { expect, onTestFinished, test } from "vitest";
import { BUILT_IN } from "../model/cycles.ts";
import type { Column } from "../model/definitions.ts";
import { type Dice, diceFor } from "../model/dice.ts";
import { PLAIN } from "../model/formulas.ts";
import { play } from "../model/play.ts";
import { MINUTE } from "../model/spans.ts";
import type { Step } from "../model/store.ts";
import { freshDatabase } from "../support/database.ts";

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 12);
const START = Date.UTC(2025, 5, 1);
const ref = { template: "meter", component: "m", stream: "dial" };

/** Stretches that are longer than any rule's sight come up in one history of three. */
function drawReadings(dice: Dice): number[] {
  const lengths = dice.chance(0.33) ? [3, 12, 998, 1003, 4100] : [1, 2, 4, 8, 12, 30];
  let tenths = dice.pick([0, 50_000]);
  const stretches: ((i: number) => number)[] = [
    () => (tenths += dice.below(30)),
    () => (tenths += 1 + dice.below(30)),
    () => tenths,
    (i) => (i % 2 ? tenths : 0),
    () => (tenths = Math.max(0, tenths + dice.below(9) - 3)),
    () => (tenths = Math.max(0, tenths - 1)),
    (i) => (tenths = i % 3 ? tenths + dice.below(200) : 0),
    () => dice.pick([0, 10, 655_350, tenths - 1]),
    () => tenths - 1,
    () => 0,
    (i) => (tenths = i ? tenths : dice.pick([0, 7, tenths >> 2, tenths + 90_000])),
  ];
  const values = dice.some(6, 14, () => {
    const next = dice.pick(stretches);
    return Array.from({ length: dice.pick(lengths) }, (_, i) => next(i) / 10);
  });
  return values.flat().slice(0, 9000);
}

function drawScript(dice: Dice) {
  const values = drawReadings(dice);
  const timeOf = (i: number) => START + i * 7 * MINUTE;
  const isLong = values.length > 500;
  const rules = dice.pick([{}, {}, { wraps: 10_000 }, { restarts: true }, { maxRate: 500 }]);
  const used = (name: string, spread: boolean): Column => ({
    template: "meter",
    name,
    type: "DOUBLE",
    kind: BUILT_IN.find(({ name }) => name === (isLong ? "day" : "15min")),
    derivation: { formula: PLAIN[1], variables: [{ name: "a", path: [], stream: "dial", function: "DELTA", spread }] },
  });
  const dial: Column = { template: "meter", name: "dial", type: "DOUBLE", counter: true, ...rules };
  const write = (samples: [number, number | null][]): Step[] => [{ kind: "write", ref, samples }, { kind: "settle" }];
  const all = values.map((value, i): [number, number] => [timeOf(i), value]);
  const cut = all.length - Math.min(all.length - 1, 4);
  const edits = dice.some(4, 8, () => {
    const at = dice.below(values.length);
    return write([[timeOf(at) + dice.pick([0, 0, MINUTE]), dice.pick([null, 0, 65_535, values[at] + 1, values[at]])]]);
  });
  return {
    schema: [dial, used("spread", true), used("whole", false)],
    zones: {},
    now: timeOf(values.length),
    steps: [...write(all.slice(0, cut)), ...all.slice(cut).flatMap((sample) => write([sample])), ...edits.flat()],
    maxIntervals: dice.pick(isLong ? [undefined, 300, 1000] : [undefined, 16, 3]),
  };
}

test("a counter's steps equal the model's after appends and corrections, whatever the page limit", {
  timeout: 0,
}, async () => {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  for (const [run, dice] of diceFor(SEED, RUNS).entries()) {
    expect((await play(database, drawScript(dice)))?.message, `SEED=${SEED}, run ${run}`).toBeUndefined();
  }
});
