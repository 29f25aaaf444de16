// Search further with, for example, SEED=7 RUNS=2000 npx vitest run test/engine/property.test.ts
import fc from "fast-check";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { MAX_DERIVATION_INTVLS } from "../../api/limits.ts";
import { play } from "../model/play.ts";
import { scripts } from "../model/random-scripts.ts";
import type { Script } from "../model/script.ts";
import { freshDatabase } from "../support/database.ts";

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 25);
const SHRINK_SECONDS = Number(process.env.SHRINK_SECONDS ?? 90);

const clock = () => Date.UTC(2026, 0, 1);
const log = pino({ level: "silent" });
const pageLimits = fc.constantFrom(MAX_DERIVATION_INTVLS, 1000, 100, 40, 16, 7, 3, 2);

test("the engine equals the model after random changes, whatever its page limit", { timeout: 0 }, async () => {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  let played = 0;
  let stopShrinkingAt = Infinity;
  // Many shrunken choices give the same script.
  const verdicts = new Map<string, Promise<void>>();

  async function playOnce(script: Script, maxIntervals: number) {
    const engine = await openEngine(database, { clock, log, maxIntervals });
    try {
      await play(engine, script, String(played++));
    } catch (error) {
      stopShrinkingAt = Math.min(stopShrinkingAt, Date.now() + SHRINK_SECONDS * 1000);
      throw error;
    } finally {
      await engine.close();
    }
  }

  const property = fc.asyncProperty(scripts, pageLimits, async (script, maxIntervals) => {
    if (Date.now() > stopShrinkingAt) return;
    const key = JSON.stringify([script, maxIntervals]);
    if (!verdicts.has(key)) verdicts.set(key, playOnce(script, maxIntervals));
    await verdicts.get(key);
  });
  const { counterexample, errorInstance, numRuns } = await fc.check(property, {
    seed: SEED,
    numRuns: RUNS,
    unbiased: true,
  });

  if (errorInstance instanceof Error) {
    const message = `SEED=${SEED} RUNS=${numRuns}, with maxIntervals ${counterexample?.[1]}:\n\n${errorInstance.message}`;
    throw new Error(message, { cause: errorInstance.cause });
  }
  expect(counterexample).toBeNull();
  expect(numRuns).toBe(RUNS);
});
