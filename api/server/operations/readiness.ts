import { setTimeout } from "node:timers/promises";
import type { Engine } from "../../engine/api.ts";

const PATIENCE_MS = 2_000;

/** Anybody may ask, so those who ask before the database has answered share one question to it. */
export function readinessOf(engine: Engine): () => Promise<boolean> {
  let answer: Promise<boolean> | null = null;
  const ask = () =>
    engine.isReady().finally(() => {
      answer = null;
    });
  return () => {
    answer ??= Promise.race([ask(), setTimeout(PATIENCE_MS, false, { ref: false })]);
    return answer;
  };
}
