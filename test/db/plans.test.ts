import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { findComponents, insertComponents } from "../../db/components.ts";
import { edgesFromTargets, edgesToTargets, insertLinkRows, takeLinkRows } from "../../db/links.ts";
import { areStale, claimStale, insertStale } from "../../db/stale.ts";
import { freshDatabase } from "../support/database.ts";

const ALWAYS = { from: -Infinity, to: Infinity };

/** Gives how many index entries the look-ups of so many new components read. */
async function entriesRead(tx, prefix: string, count: number) {
  const total = async () => {
    const [row] = await tx.execute(
      sql`select sum(pg_stat_get_xact_tuples_returned(indexrelid))::int8 as read from pg_stat_user_indexes`,
    );
    return row.read;
  };
  const before = await total();
  const names = Array.from({ length: count }, (_, i) => ({ template: 1, id: `${prefix}${i}` }));
  const streams = (await insertComponents(tx, names)).map(({ key, id }) => ({
    component: key,
    column: 2,
    target: id,
    ticket: 1,
    ...ALWAYS,
  }));
  await insertLinkRows(tx, streams);
  await insertStale(tx, streams);
  await findComponents(tx, names);
  expect(await edgesToTargets(tx, 2, 1, streams)).toHaveLength(count);
  expect(await edgesFromTargets(tx, 2, streams)).toHaveLength(count);
  await claimStale(tx, 2, "newest", count);
  await areStale(tx, streams);
  await insertLinkRows(tx, await takeLinkRows(tx, streams));
  return (await total()) - before;
}

test("look-ups stay look-ups when the statistics were taken while the tables held one row", async () => {
  const { database, drop } = await freshDatabase();
  await database.transaction("", (tx) => entriesRead(tx, "first", 1));
  await database.maintain("vacuum analyze");
  const read = await database.transaction("", async (tx) => {
    // After five runs, Postgres may keep a statement's plan.
    for (let i = 0; i < 7; i++) await entriesRead(tx, `early${i}-`, 1);
    return entriesRead(tx, "late", 500);
  });
  await drop();
  expect(read).toBeGreaterThan(500);
  expect(read).toBeLessThan(500 * 30);
});
