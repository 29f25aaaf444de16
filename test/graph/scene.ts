import { pino } from "pino";
import { onTestFinished } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import type { Context } from "../../api/engine/model/context.ts";
import { transactOn } from "../../api/engine/storage/transact.ts";
import { applyDdl } from "../../api/language/apply.ts";
import { freshDatabase } from "../support/database.ts";
import { NOW } from "../support/engine.ts";

export const OPTIONS = { clock: () => NOW, log: pino({ level: "silent" }) };

/** Transactions on a database that an engine has filled and left, so that nothing derives. They also see the `unsaved` DDL. */
export async function filled(ddl: string, fill, unsaved: string) {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  const engine = await openEngine(database, OPTIONS);
  await engine.applyDdl(ddl);
  await fill(engine);
  const { catalog } = applyDdl(await engine.catalog(), unsaved, NOW);
  await engine.close();
  const transact = transactOn(database, OPTIONS, () => {});
  return <T>(opening: string, work: (context: Context) => Promise<T>) =>
    transact(opening, (context) => work({ ...context, catalog }));
}

/** Gets the number of rows of each later statement, apart from those that read the graph's log. */
export function rowsReadBy({ tx }: Context): number[] {
  const counts: number[] = [];
  const execute = tx.execute.bind(tx);
  tx.execute = async (query) => {
    const rows = await execute(query);
    if (!("holders" in (rows[0] ?? {}))) counts.push(rows.length);
    return rows;
  };
  return counts;
}
