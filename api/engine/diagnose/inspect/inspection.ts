import { READING } from "../../../../db/connection/openings.ts";
import { Refusal } from "../../../errors.ts";
import type { Runner } from "../../../scripts/runner.ts";
import { ScriptError } from "../../evaluate/scripts/calls.ts";
import type { Taken } from "../../model/allowance.ts";
import type { Transact } from "../../model/context.ts";
import { verify } from "../verify/verify.ts";
import type { Inspection } from "./api.ts";
import { drill } from "./drill.ts";
import { explain } from "./explain.ts";
import { explainSeries } from "./explain-series.ts";
import { withPatience } from "./patience.ts";
import { preview } from "./preview.ts";
import { type Inspecting, replayOfSaved } from "./replay.ts";

export function inspectionOn(
  transact: Transact,
  runner: Runner,
  checkCode: (sql: string) => Promise<void>,
): Inspection {
  const inspect = <T>(work: (context: Inspecting) => Promise<T>, taken?: Taken): Promise<T> =>
    withPatience(runner, (scripting) =>
      transact(READING, (context) => work({ ...context, ...scripting, taken })),
    ).catch((error) =>
      Promise.reject(error instanceof ScriptError ? new Refusal("BAD_DEFINITION", error.message) : error),
    );

  return {
    drillInto: ({ stream, range, first, taken }) =>
      inspect(async (context) => drill(await replayOfSaved(context, stream), range, first), taken),
    explain: (stream, at, members, taken) =>
      inspect(async (context) => {
        const replay = await replayOfSaved(context, stream);
        return (replay.job.views ? explainSeries : explain)(replay, at, members);
      }, taken),
    verify: (template) => verify(inspect, template),
    async preview(request) {
      await checkCode(request.sql);
      return inspect((context) => preview(context, request), request.taken);
    },
  };
}
