import { once } from "node:events";
import { connect } from "node:net";
import { sql } from "drizzle-orm";
import { bigint, pgTable } from "drizzle-orm/pg-core";
import postgres from "postgres";
import { afterAll, beforeEach, expect, test } from "vitest";
import { Outage } from "../../db/connection/outage.ts";
import { runTransaction } from "../../db/connection/session.ts";
import { freshDatabase, TEST_DATABASE_URL } from "../support/database.ts";

const { database, drop } = await freshDatabase([]);
afterAll(drop);
await database.maintain("CREATE TABLE numbers (n int8 PRIMARY KEY)");
beforeEach(() => database.maintain("DELETE FROM numbers"));

const numbers = pgTable("numbers", { n: bigint({ mode: "number" }) });
const run = (statement) => database.transaction("", async (tx) => [...(await tx.execute(statement))]);
const insert = async (tx, n) => tx.execute(sql`INSERT INTO numbers VALUES (${n})`).execute();
const stored = async () =>
  (await database.transaction("", async (tx) => tx.select().from(numbers).orderBy(numbers.n))).map((row) => row.n);

test("values keep their types both ways, on a statement's first run and once it is prepared", async () => {
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, i) => i * 7));
  for (let round = 0; round < 3; round++) {
    const [{ data, ...row }] = await run(sql`SELECT ${2 ** 53 - 1}::int8 AS big, ${Infinity}::float8 AS high,
      ${-Infinity}::float8 AS low, ${0.1 + 0.2}::float8 AS exact, ${"{1,-9007199254740991}"}::int8[] AS keys,
      ${"{-Infinity,1.5,Infinity}"}::float8[] AS edges, ${'{"a,b","c\\"d",NULL,"é"}'}::text[] AS names,
      ${'{"a":[1]}'}::jsonb AS parsed, ${'{"a":2}'}::json->>'a' AS field, ${"{t,f}"}::bool[] AS flags,
      ${null}::int8 AS nothing, ${true}::bool AS flag, ${bytes}::bytea AS data`);
    expect(bytes.equals(data)).toBe(true);
    expect(row).toEqual({
      big: 2 ** 53 - 1,
      high: Infinity,
      low: -Infinity,
      exact: 0.1 + 0.2,
      keys: [1, -(2 ** 53 - 1)],
      edges: [-Infinity, 1.5, Infinity],
      names: ["a,b", 'c"d', null, "é"],
      parsed: { a: [1] },
      field: "2",
      flags: [true, false],
      nothing: null,
      flag: true,
    });
  }
});

test("the opening runs first, and the planner's settings hold", async () => {
  const [settings] = await database.transaction(
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; INSERT INTO numbers VALUES (1)",
    async (tx) =>
      tx.execute(sql`SELECT current_setting('transaction_isolation') AS isolation, current_setting('jit') AS jit,
        current_setting('enable_seqscan') AS seqscan, (SELECT count(*) FROM numbers) AS count`),
  );
  expect(settings).toEqual({ isolation: "repeatable read", jit: "off", seqscan: "off", count: 1 });
});

test("statements run in the order in which they start, and those not awaited commit too", async () => {
  await database.transaction("", async (tx) => {
    for (let n = 1; n <= 300; n++) insert(tx, n);
    tx.execute(sql`DELETE FROM numbers WHERE n > ${2}`).execute();
    insert(tx, 7);
  });
  expect(await stored()).toEqual([1, 2, 7]);
});

const insertIgnoringFailure = (tx, ...numbers) => numbers.map((n) => insert(tx, n).catch(() => {}));

test("work unwinds when a statement fails, so that it frees what it holds", async () => {
  let unwind: (value: string) => void;
  const unwound = new Promise((resolve) => {
    unwind = resolve;
  });
  const work = (tx) => Promise.all([insert(tx, 1), insert(tx, 1)]).finally(() => unwind("freed"));
  await expect(database.transaction("", work)).rejects.toThrow(/duplicate/);
  expect(await unwound).toBe("freed");
});

test.each([
  ["work throws", "", async (tx) => Promise.reject(new Error(`mine ${(await insert(tx, 1)).count}`)), /mine 1/],
  [
    "a statement fails and the work ignores it",
    "",
    async (tx) => void insertIgnoringFailure(tx, 1, 2, 1, 3),
    /duplicate/,
  ],
  ["a later statement is awaited", "", (tx) => insertIgnoringFailure(tx, 1, 1, 2, 3)[2], /duplicate/],
  ["a parameter cannot be sent", "", async (tx) => void insertIgnoringFailure(tx, 1, Symbol(), 2), /Symbol/],
  [
    "a statement cannot be parsed",
    "",
    async (tx) => Promise.all([insert(tx, 1), tx.execute(sql`SELEC ${1}`)]),
    /syntax/,
  ],
  ["the opening cannot be parsed", "SELEC 1", (tx) => insert(tx, 1), /syntax/],
])("nothing is stored when %s", async (_, opening, work, message) => {
  await expect(database.transaction(opening, work)).rejects.toThrow(message);
  expect(await stored()).toEqual([]);
  await database.transaction("", (tx) => insert(tx, 5));
  expect(await stored()).toEqual([5]);
});

test("work unwinds when a statement fails, and catching the failure does not save the transaction", async () => {
  const steps: string[] = [];
  const swallowing = database.transaction("INSERT INTO numbers VALUES (1)", async (tx) => {
    await insert(tx, 1).catch(() => steps.push("caught"));
    await insert(tx, 2).catch(() => steps.push("refused"));
  });
  await expect(swallowing).rejects.toMatchObject({ code: "23505" });
  expect([steps, await stored()]).toEqual([["caught", "refused"], []]);
});

test.runIf(TEST_DATABASE_URL)("a lost connection fails its transaction and no later one", async () => {
  await expect(run(sql`SELECT pg_terminate_backend(pg_backend_pid())`)).rejects.toThrow();
  expect(await stored()).toEqual([]);
});

test("transactions and maintenance that start together stay apart", async () => {
  await Promise.allSettled(
    [1, 2, 3, 4, 5, 6].flatMap((n) => [
      database.transaction("", async (tx) => {
        await insert(tx, n);
        if (n % 2) throw new Error("odd");
      }),
      expect(database.maintain("VACUUM (TRUNCATE false) numbers")).resolves.toBeUndefined(),
    ]),
  );
  expect(await stored()).toEqual([2, 4, 6]);
});

test("a run of transactions lets the event loop turn", async () => {
  let turned = false;
  setImmediate(() => {
    turned = true;
  });
  await stored();
  expect(turned).toBe(true);
});

test("listeners hear only what is committed", async () => {
  const heard: string[] = [];
  await database.listen(
    "News",
    (payload) => heard.push(payload),
    () => heard.push("began"),
  );
  await expect(database.transaction("NOTIFY \"News\", 'lost'; SELECT 1/0", async () => {})).rejects.toThrow(/zero/);
  await run(sql`SELECT pg_notify('News', ${"kept"})`);
  await expect.poll(() => heard, { timeout: 30_000 }).toEqual(["began", "kept"]);
});

test.skipIf(!TEST_DATABASE_URL)("any error of the connection during a commit is an outage", async () => {
  const { hostname, port } = new URL(TEST_DATABASE_URL);
  const socket = connect(Number(port || 5432), hostname);
  await once(socket, "connect");
  const client = postgres(TEST_DATABASE_URL, { max: 1, socket: () => socket });
  const committing = runTransaction(client, null, "", async (tx) => {
    await tx.execute(sql`SELECT 1`);
    socket.write = () =>
      Boolean(socket.destroy(Object.assign(new Error("The network is down."), { code: "ENETDOWN" })));
  });
  await expect(committing).rejects.toBeInstanceOf(Outage);
  await client.end({ timeout: 0 });
});
