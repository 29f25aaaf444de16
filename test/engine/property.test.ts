// Search further with, for example, SEED=7 RUNS=2000 FEATURES=holds,filters npx vitest run test/engine/property.test.ts
// FIRST_RUN skips to the run that a failure names.
import { expect, onTestFinished, test } from "vitest";
import { diceFor } from "../model/dice.ts";
import { play } from "../model/play.ts";
import { drawScript } from "../model/random-scripts.ts";
import { FEATURES, type Feature } from "../model/scenes.ts";
import { scriptText } from "../model/script.ts";
import { shrink } from "../model/shrink.ts";
import { freshDatabase } from "../support/database.ts";

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 20);
const FIRST_RUN = Number(process.env.FIRST_RUN ?? 0);
const SHRINK_SECONDS = Number(process.env.SHRINK_SECONDS ?? 60);
const features = (process.env.FEATURES?.split(",") as Feature[] | undefined) ?? FEATURES;

test.each([
  ["the engine equals the model after random changes, whatever its page limit", false],
  ["so do several engines that derive at once, however their statements interleave", true],
])("%s", { timeout: 0 }, async (_, areSeveral) => {
  expect(FEATURES).toEqual(expect.arrayContaining([...features]));
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);

  for (const [run, dice] of [...diceFor(SEED, RUNS).entries()].slice(FIRST_RUN)) {
    const drawn = drawScript(dice, features);
    const failure = await play(database, { ...drawn, interleaving: areSeveral ? dice.below(2 ** 30) : undefined });
    if (!failure) continue;
    const until = Date.now() + SHRINK_SECONDS * 1000;
    const { script, message } = await shrink(failure, (smaller) => play(database, smaller), until);
    expect.fail(`SEED=${SEED} FIRST_RUN=${run}\n${scriptText(script)}\n${message}`);
  }
});
