import type { Engine } from "../../api/engine/api.ts";
import { nameOf } from "../../api/engine/diagnose/status/obstacles.ts";
import type { EngineOptions } from "../../api/engine/model/context.ts";
import { enginesOnOneDatabase, HOUR } from "../support/engine.ts";

export const DAY = 24 * HOUR;
export const JUNE = Date.UTC(2025, 5, 1);

/** So many hours after the start of June 2025. */
export const hours = (...counts: number[]) => counts.map((count) => JUNE + count * HOUR);

export const allNotices = async (engine: Engine) =>
  (await engine.listNotices({ template: null, after: [], first: 10_000 })).map(({ item }) => item);

export async function findingsOf(engine: Engine) {
  const findings = [];
  for await (const verified of engine.verify(null)) findings.push(...verified.findings);
  return findings;
}

export async function dropAll(engine: Engine): Promise<void> {
  const { templates } = await engine.catalog();
  if (templates.size > 0) await engine.applyDdl([...templates.keys()].map((name) => `DROP TABLE ${name}`).join(";"));
}

/** Gives the way to open an engine on nothing but some definitions. */
export function scenes() {
  const open = enginesOnOneDatabase();
  return async (ddl: string, options: Partial<EngineOptions> = {}) => {
    const opened = await open("", options);
    const { engine, settle, find } = opened;
    await dropAll(engine);
    await engine.applyDdl(ddl);
    return {
      ...opened,
      /** Every notice once all is derived, as "stream cause count". */
      noticed: async () => {
        await settle();
        return (await allNotices(engine)).map(({ stream, cause, count }) => `${nameOf(stream)} ${cause} ${count}`);
      },
      messages: async (path: string) => (await engine.notices([await find(path)])).flat().map(({ message }) => message),
    };
  };
}
