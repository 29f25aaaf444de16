import { pino } from "pino";
import { expect, test } from "vitest";
import { recordChanges, sampleChanges } from "../../api/engine/invalidate/changes.ts";
import { haveBeenDerived } from "../../api/engine/invalidate/queued.ts";
import { transactOn } from "../../api/engine/storage/transact.ts";
import { ALL_TIME } from "../../api/time/ranges.ts";
import { WRITING } from "../../db/connection/openings.ts";
import { emptyHead } from "../../db/queries/heads.ts";
import { insertStale } from "../../db/queries/stale.ts";
import { enginesOnOneDatabase, NOW } from "../support/engine.ts";

const open = enginesOnOneDatabase();

test("a write waits for its dependents' work up to its ticket, and not for that of later writes", async () => {
  const { engine, database, write, settle, find } = await open(
    "CREATE TABLE t (v DOUBLE, twice DOUBLE DERIVED AS '2 * v' DEPENDS ON (v FROM v))",
  );
  await write("t/a/v", [NOW], [1]);
  await settle();
  const [v, twice] = await Promise.all(
    ["t/a/v", "t/a/twice"].map((path) =>
      find(path).then((it) => ({ component: it.component.key, column: it.column.id })),
    ),
  );
  await engine.close();

  const transact = transactOn(database, { clock: () => NOW, log: pino({ level: "silent" }) }, () => {});
  await transact(WRITING, async (context) => {
    const changes = await recordChanges(context, sampleChanges(emptyHead(v), [ALL_TIME], ALL_TIME, 2000));
    const isDoneUpTo = (ticket: number) => haveBeenDerived(context, changes, ticket);
    expect([await isDoneUpTo(1999), await isDoneUpTo(2000)]).toEqual([true, false]);
    await insertStale(context.tx, [{ ...twice, ...ALL_TIME, ticket: 1000 }]);
    expect([await isDoneUpTo(999), await isDoneUpTo(1000)]).toEqual([true, false]);
  });
});
