import type { Database } from "../../db/connection/database.ts";
import { READING, RESTRUCTURING } from "../../db/connection/openings.ts";
import { applyDdl as applyToCatalog } from "../language/apply.ts";
import { createRunner } from "../scripts/runner.ts";
import type { Engine } from "./api.ts";
import { columnBacklogs, rederive } from "./derive/control.ts";
import { startDeriving } from "./derive/deriving.ts";
import { createMetrics } from "./derive/metrics.ts";
import { surveyIfAsked } from "./derive/survey.ts";
import { inspectionOn } from "./diagnose/inspect/inspection.ts";
import { diagnosisOn } from "./diagnose/status/diagnosis.ts";
import { haveBeenDerived } from "./invalidate/queued.ts";
import type { Context, EngineOptions } from "./model/context.ts";
import { operationsOn } from "./operations/operations.ts";
import { listComponents } from "./query/listing.ts";
import { queriesOn } from "./query/queries.ts";
import { readSamples } from "./query/read.ts";
import { typesOverTime } from "./query/stream-types.ts";
import { zonesOn } from "./query/zones.ts";
import { transactOn } from "./storage/transact.ts";
import { createHub } from "./updates/hub.ts";
import { createBacklogGate } from "./write/backlog.ts";
import { checkScripts } from "./write/check-scripts.ts";
import { copyComponent, copyFolder } from "./write/component-copies.ts";
import { updateComponents } from "./write/component-updates.ts";
import { createComponents, deleteComponents, findComponent, findStreams } from "./write/components.ts";
import { applyDdl } from "./write/ddl.ts";
import { planDdl } from "./write/ddl-plan.ts";
import { deleteSamples } from "./write/delete.ts";
import { devicesOn } from "./write/devices/devices.ts";
import { referenceMapsOn } from "./write/references.ts";
import { createWriter } from "./write/writer.ts";
import { underNewestRules } from "./zones/upgrade.ts";

/** Starts deriving whatever the database has left to do. Closing the engine closes the runner. */
export async function openEngine(
  database: Database,
  options: EngineOptions,
  runner = createRunner(options.python ?? null),
): Promise<Engine> {
  const hub = createHub(database, options.log, (refs) => read((context) => findStreams(context, refs)));
  const transact = underNewestRules(transactOn(database, options, hub.publish));
  const read = <T>(work: (context: Context) => Promise<T>) => transact(READING, work);
  const catalog = () => read(async (context) => context.catalog);
  await surveyIfAsked(transact);
  const writer = createWriter(transact);
  const backlog = createBacklogGate(transact, options.log, options.maxBacklog);
  const checkCode = (sql: string) =>
    checkScripts(runner, sql, async () => applyToCatalog(await catalog(), sql, options.clock()));
  const metrics = createMetrics(database);
  const scheduler = await startDeriving(database, options, { transact, runner, metrics, publish: hub.publish });

  async function thenDerive<T>(change: Promise<T>): Promise<T> {
    const result = await change;
    scheduler.wake();
    return result;
  }

  return {
    catalog,
    async applyDdl(sql) {
      await checkCode(sql);
      return thenDerive(transact(RESTRUCTURING, (context) => applyDdl(context, sql)));
    },
    async planDdl(sql) {
      await checkCode(sql);
      return read((context) => planDdl(context, sql));
    },
    createComponents: (template, ids) =>
      thenDerive(writer.inTurn((context) => createComponents(context, template, ids))),
    deleteComponents: (template, ids) =>
      thenDerive(transact(RESTRUCTURING, (context) => deleteComponents(context, template, ids))),
    listComponents: (page) => read((context) => listComponents(context, page)),
    findComponent: (template, id) => read((context) => findComponent(context, template, id)),
    updateComponents: (template, updates) =>
      thenDerive(transact(RESTRUCTURING, (context) => updateComponents(context, template, updates))),
    copyComponent: (request) => thenDerive(writer.inTurn((context) => copyComponent(context, request))),
    copyFolder: (request) => thenDerive(writer.inTurn((context) => copyFolder(context, request))),
    findStreams: (refs) => read((context) => findStreams(context, refs)),
    async writeSamples(samples, { waitMs = null, isSpelled, makeRoom } = {}) {
      const streams = "columns" in samples ? samples.components.length * samples.columns.length : samples.length;
      const storing = backlog.admit(streams, () => writer.write({ samples, isSpelled, makeRoom }));
      const { result, changes } = await thenDerive(storing);
      if (waitMs === null) return result;
      const isDone = (ticket: number) => read((context) => haveBeenDerived(context, changes, ticket));
      return { ...result, settled: changes.length === 0 || (await scheduler.waitFor(waitMs, isDone)) };
    },
    rederive: (request) => thenDerive(writer.inTurn((context) => rederive(context, request))),
    backlogs: (columns) => read((context) => columnBacklogs(context, columns)),
    deleteSamples: (ref, range) => thenDerive(writer.inTurn((context) => deleteSamples(context, ref, range))),
    readSamples: (requests) => read((context) => readSamples(context, requests)),
    ...queriesOn(transact),
    typesOverTime: (stream) => read((context) => typesOverTime(context, stream)),
    ...inspectionOn(transact, runner, checkCode),
    ...referenceMapsOn(transact, thenDerive),
    ...zonesOn(read),
    ...diagnosisOn(read),
    ...devicesOn(read, writer, options.clock),
    ...operationsOn(database, metrics, options.clock),
    ...hub.subscriptions,
    settle: scheduler.settle,
    async close() {
      await backlog.idle();
      await writer.idle();
      await scheduler.stop();
      await runner.close();
      await hub.close();
    },
  };
}
