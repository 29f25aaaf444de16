import { sql } from "drizzle-orm";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { loadHeads, saveHeads } from "../../api/engine/storage/heads.ts";
import { startServer } from "../../api/server/server.ts";
import { freshStorage } from "../support/database.ts";
import { listOf } from "../support/random.ts";
import { clientOf, refOf } from "../support/server.ts";

const TIMES = listOf(53, (i) => i * 1000);
const DDL = `CREATE TABLE t (v DOUBLE, word STRING,
  twice DOUBLE DERIVED AS 'x * 2' DEPENDS ON (x FROM v), more DOUBLE DERIVED AS 'x + 1' DEPENDS ON (x FROM twice))`;

const flipped = (column: string, at: string) => `set_byte(${column}, ${at}, get_byte(${column}, ${at}) # 1)`;

/** Each gives the damaged bytes of a column. */
const HARMS: Record<string, (column: string) => string> = {
  version: (column) => flipped(column, "0"),
  type: (column) => flipped(column, "1"),
  count: (column) => flipped(column, "2"),
  content: (column) => flipped(column, `length(${column}) - 6`),
  length: (column) => `substring(${column} for 5)`,
};

/** Chunks hold ten samples, and the tail three. Components are named for their harm, which is done while no server runs. */
async function damagedServer(stream: string, firstMs: number) {
  const storage = await freshStorage();
  const serve = () =>
    startServer({ storage: storage.location, port: 0, maxIntervals: 10, workers: 0, log: pino({ level: "silent" }) });
  let server = await serve();
  onTestFinished(() => server.close().then(storage.remove));
  const before = clientOf(server.url);
  await before.ddl(DDL);
  for (const id of Object.keys(HARMS)) {
    await before.write(`t/${id}/v`, TIMES, TIMES);
    await before.write(`t/${id}/word`, TIMES, TIMES.map(String));
  }
  await before.settle();
  await server.close();

  const database = await storage.open();
  const [from, to] = await database.transaction("", async (tx) => {
    const rows = (text: string) => tx.execute(sql.raw(text));
    const columns = await rows("select distinct column_id from head_packs order by 1");
    const { column_id } = columns[["v", "word", "twice", "more"].indexOf(stream)];
    let hit: { first: number; last: number }[] = [];
    for (const [id, harm] of Object.entries(HARMS)) {
      const own = `column_id = ${column_id} and component = (select key from components where id = '${id}')`;
      const [{ key }] = await rows(`select key from components where id = '${id}'`);
      hit =
        await rows(`update chunks set data = ${harm("data")} where ${own} and ${firstMs} between first_ms and last_ms
        returning first_ms as first, last_ms as last`);
      const [head] = await loadHeads(tx, [{ component: key, column: column_id }]);
      if (head.tailFrom > firstMs) continue;
      const [{ tail }] = await tx.execute(
        sql`select ${sql.raw(harm("tail"))} as tail from (select ${head.tail}::bytea as tail) old`,
      );
      await saveHeads(tx, [{ ...head, tail }]);
      hit = [...hit, { first: head.tailFrom, last: head.last }];
    }
    expect(hit).toHaveLength(1);
    return [hit[0].first, hit[0].last + 1];
  });
  await database.close();
  server = await serve();
  const client = clientOf(server.url);
  const factsOf = async (path: string) =>
    (
      await client.call("query ($ref: StreamRef!) { stream(ref: $ref) { count derivation { state error } } }", {
        ref: refOf(path),
      })
    ).stream;
  async function expectDamage(call: Promise<unknown>, path: string) {
    const error = await call.then(
      () => null,
      (error) => error,
    );
    expect(error).toMatchObject({ code: "DAMAGED", details: { stream: path } });
    expect([Date.parse(error.details.from), Date.parse(error.details.to)]).toEqual([from, to]);
    expect(error.message).toContain(`${path} cannot be read from ${error.details.from} to ${error.details.to}`);
  }
  return { ...client, from, to, factsOf, expectDamage };
}

const DELETE =
  "mutation ($ref: StreamRef!, $from: Instant!, $to: Instant!) { samplesDelete(ref: $ref, from: $from, to: $to) { count } }";
const rederive = (stream: string) => `mutation { derivationsRederive(template: "t", stream: "${stream}") { count } }`;

test.each([
  ["v", 0],
  ["v", 20_000],
  ["v", 52_000],
  ["word", 20_000],
])("damage to the written stream %s at %i is named, and can be deleted and written again", async (stream, at) => {
  const { call, read, write, settle, from, to, factsOf, expectDamage } = await damagedServer(stream, at);
  const lost = TIMES.filter((time) => from <= time && time < to);
  const valueAt = stream === "v" ? Number : String;
  await call(rederive("twice"));
  await settle();
  for (const id of Object.keys(HARMS)) {
    const path = `t/${id}/${stream}`;
    const ref = refOf(path);
    await expectDamage(read(path), path);
    await expectDamage(write(path, [at], [valueAt(1)]), path);
    await expectDamage(call(DELETE, { ref, from: from + 1, to }), path);
    if (stream === "v") {
      const { derivation } = await factsOf(`t/${id}/twice`);
      expect(derivation).toEqual({ state: "FAILED", error: expect.stringContaining(`${path} cannot be read`) });
    }

    expect((await call(DELETE, { ref, from, to })).samplesDelete.count).toBe(lost.length);
    expect((await read(path)).map(([time]) => time)).toEqual(TIMES.filter((time) => !lost.includes(time)));
    await write(path, lost, lost.map(valueAt));
    await settle();
    expect(await read(path)).toEqual(TIMES.map((time) => [time, valueAt(time)]));
    expect((await factsOf(path)).count).toBe(TIMES.length);
    expect(await read(`t/${id}/more`)).toEqual(TIMES.map((time) => [time, time * 2 + 1]));
    expect((await factsOf(`t/${id}/twice`)).derivation.state).toBe("UP_TO_DATE");
  }
});

test.each([0, 20_000, 52_000])("damage to a derived stream at %i is named, and deriving clears it", async (at) => {
  const { call, read, settle, factsOf, expectDamage } = await damagedServer("twice", at);
  for (const id of Object.keys(HARMS)) await expectDamage(read(`t/${id}/twice`), `t/${id}/twice`);
  await call(rederive("more"));
  await settle();
  expect((await factsOf("t/content/more")).derivation.state).toBe("FAILED");
  await call(rederive("twice"));
  await settle();
  for (const id of Object.keys(HARMS)) {
    expect(await read(`t/${id}/twice`)).toEqual(TIMES.map((time) => [time, time * 2]));
    expect(await read(`t/${id}/more`)).toEqual(TIMES.map((time) => [time, time * 2 + 1]));
    for (const stream of ["twice", "more"]) {
      expect(await factsOf(`t/${id}/${stream}`)).toEqual({
        count: TIMES.length,
        derivation: { state: "UP_TO_DATE", error: null },
      });
    }
  }
});

test("appends go on behind a damaged chunk", async () => {
  const { write, call } = await damagedServer("v", 49_000);
  const times = listOf(30, (i) => 60_000 + i);
  for (const time of times) await write("t/count/v", [time], [time]);
  const query = "query ($ref: StreamRef!) { stream(ref: $ref) { samples(from: 60000) { values } } }";
  expect((await call(query, { ref: refOf("t/count/v") })).stream.samples.values).toEqual(times);
});
