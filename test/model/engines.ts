// The engines that play a script: one, or several whose derivers are made to overlap and to overtake each other.
import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { openEngine } from "../../api/engine/engine.ts";
import type { EngineOptions } from "../../api/engine/model/context.ts";
import type { Database } from "../../db/connection/database.ts";
import { UNIT_KEYS } from "../../db/queries/packed-stale.ts";
import { type Dice, diceFor } from "./dice.ts";

const ENGINES = 3;

/** Its transactions dawdle after taking their snapshot and before their commit, where another's commit does most harm. */
function dawdling(database: Database, dice: Dice): Database {
  const dawdle = () => (dice.chance(0.4) ? setTimeout(dice.below(12)) : undefined);
  return {
    ...database,
    transaction: (opening, work) =>
      database.transaction(opening, async (tx) => {
        await tx.execute(sql`select`);
        await dawdle();
        const result = await work(tx);
        await dawdle();
        return result;
      }),
  };
}

/** The seed fixes every choice and pause. The database's own pace still differs a little from one play to the next. */
export async function openEngines(database: Database, options: EngineOptions, seed?: number) {
  if (seed === undefined) {
    const engine = await openEngine(database, options);
    return { anyEngine: () => engine, beforeStep: async () => {}, close: engine.close };
  }
  const [dice, ...others] = diceFor(seed, 1 + ENGINES);
  const engines = await Promise.all(others.map((own) => openEngine(dawdling(database, own), options)));
  const skipToNextUnit = sql`select setval(name, nextval(name) + ${UNIT_KEYS})
    from pg_get_serial_sequence('components', 'key') name`;
  return {
    anyEngine: () => dice.pick(engines),
    async beforeStep() {
      if (dice.chance(0.5)) await database.transaction("", async (tx) => void (await tx.execute(skipToNextUnit)));
      // A wait that gives up at once has another deriver look for work.
      if (dice.chance(0.3)) await dice.pick(engines).settle(0);
    },
    close: () => Promise.all(engines.map((engine) => engine.close())),
  };
}
