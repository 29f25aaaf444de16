import { graphql } from "graphql";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../api/engine/engine.ts";
import { createContext } from "../../api/graphql/context.ts";
import { schema } from "../../api/graphql/schema.ts";
import type { Database } from "../../db/connection/database.ts";
import { accessTo } from "../support/access.ts";
import { freshDatabase } from "../support/database.ts";
import { NOW, series } from "../support/engine.ts";

const DDL = `CREATE TABLE plan (rate DOUBLE);
  CREATE TABLE meter (kwh DOUBLE, planId STRING REFERENCES plan,
    net DOUBLE DERIVED AS 'k - 1' DEPENDS ON (k FROM kwh),
    cost DOUBLE DERIVED AS 'n * r' DEPENDS ON (n FROM net, r VIA planId.plan.rate),
    gross DOUBLE DERIVED AS 'c * 2' DEPENDS ON (c FROM cost))`;

const DASHBOARD = `query ($first: Int!) { components(template: "meter", first: $first) { nodes {
  stream(name: "gross") {
    latest { time value }
    derivation { state blocker { message } notices { cause } variables { unresolved targets { stream { name } } } }
    precedents { ...facts precedents { ...facts precedents { ...facts } } }
  }
} } }
fragment facts on Stream { name tail latest { value } }`;

test("500 components with their latest values and three levels of precedents take as many statements as 5", async () => {
  const { database, drop } = await freshDatabase();
  onTestFinished(drop);
  let statements = 0;
  const counting: Database = {
    ...database,
    transaction: (opening, work) =>
      database.transaction(opening, (tx) => {
        const { execute, select } = tx;
        const counted =
          (method) =>
          (...parameters) => {
            statements++;
            return method.apply(tx, parameters);
          };
        statements++;
        return work(Object.assign(tx, { execute: counted(execute), select: counted(select) }));
      }),
  };
  const engine = await openEngine(counting, { clock: () => NOW, log: pino({ level: "silent" }) });
  await engine.applyDdl(DDL);
  const ids = Array.from({ length: 500 }, (_, i) => i);
  await engine.writeSamples(
    ids.flatMap((i) => [
      series(`plan/p${i}/rate`, [0], [3]),
      series(`meter/m${i}/planId`, [0], [`p${i}`]),
      series(`meter/m${i}/kwh`, [1], [i]),
    ]),
  );
  expect(await engine.settle(60_000)).toBe(true);
  // Without the deriver, every statement is the query's.
  await engine.close();

  const { gate } = await accessTo(database);
  async function load(first: number) {
    statements = 0;
    const { data, errors } = await graphql({
      schema,
      source: DASHBOARD,
      variableValues: { first },
      contextValue: createContext(engine, gate.keys, await gate.admit(undefined)),
    });
    expect(errors).toBeUndefined();
    return { statements, nodes: data.components.nodes };
  }
  const [few, many] = [await load(5), await load(500)];
  expect(many.nodes.map(({ stream }) => stream.latest.value)).toEqual(ids.map((i) => (i - 1) * 6));
  expect(many.nodes.map(({ stream }) => stream.precedents[0].precedents[0].precedents[0].latest.value)).toEqual(ids);
  expect(few.statements).toBeGreaterThan(0);
  expect(many.statements).toBe(few.statements);
});
