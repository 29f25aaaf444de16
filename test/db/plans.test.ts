import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { loadHeads, saveHeads } from "../../api/engine/storage/heads.ts";
import { chunkedExtents, deleteChunks, insertChunks, loadChunks } from "../../db/queries/chunks.ts";
import { findComponents, insertComponents } from "../../db/queries/components.ts";
import { emptyHead } from "../../db/queries/heads.ts";
import { visitLastChunks } from "../../db/queries/last-chunks.ts";
import { edgesFromTargets, edgesToTargets, insertLinkRows, takeLinkRows } from "../../db/queries/links.ts";
import { unitOf } from "../../db/queries/packed-stale.ts";
import { areStale, insertStale, listStale } from "../../db/queries/stale.ts";
import { claimStale } from "../../db/queries/units.ts";
import { freshDatabase, WORKERS } from "../support/database.ts";

const ALWAYS = { from: -Infinity, to: Infinity };

async function linksAndQueues(tx, streams, names) {
  const count = streams.length;
  await insertLinkRows(tx, streams);
  await insertStale(tx, streams);
  await findComponents(tx, names);
  expect(await edgesToTargets(tx, 2, 1, streams)).toHaveLength(count);
  expect(await edgesFromTargets(tx, 2, streams)).toHaveLength(count);
  await listStale(tx, [2]);
  await areStale(tx, streams);
  await claimStale(tx, 2, { owner: 2, isWhole: false }, [
    ...new Set(streams.map(({ component }) => unitOf(component))),
  ]);
  await insertLinkRows(tx, await takeLinkRows(tx, streams));
}

async function headsAndChunks(tx, streams) {
  const chunks = streams.map((stream) => ({ ...stream, first: 0, last: 0, data: new Uint8Array(1), limit: 2 }));
  await saveHeads(tx, streams.map(emptyHead));
  await insertChunks(tx, chunks);
  await loadHeads(tx, streams);
  expect((await loadChunks(tx, chunks)).flat()).toHaveLength(streams.length);
  await visitLastChunks(tx, chunks, () => {});
  await chunkedExtents(tx, streams);
  await deleteChunks(tx, chunks);
  await insertChunks(tx, chunks);
}

/** Gives how many index entries the look-ups of so many new components read. */
async function entriesRead(tx, lookUp, prefix: string, count: number) {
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
  await lookUp(tx, streams, names);
  return (await total()) - before;
}

// On Citus the heads and chunks are read on the workers, which this does not count.
const LOOK_UPS = Object.entries(WORKERS.length > 0 ? { linksAndQueues } : { linksAndQueues, headsAndChunks });

test.each(LOOK_UPS)(
  "look-ups stay look-ups when the statistics were taken while the tables held one row: %s",
  async (_, lookUp) => {
    const { database, drop } = await freshDatabase();
    await database.transaction("", (tx) => entriesRead(tx, lookUp, "first", 1));
    await database.maintain("vacuum analyze");
    const read = await database.transaction("", async (tx) => {
      // After five runs, Postgres may keep a statement's plan.
      for (let i = 0; i < 7; i++) await entriesRead(tx, lookUp, `early${i}-`, 1);
      return entriesRead(tx, lookUp, "late", 500);
    });
    await drop();
    expect(read).toBeGreaterThan(500);
    expect(read).toBeLessThan(500 * 30);
  },
);
