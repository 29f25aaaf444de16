import { hash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { READING } from "../../../db/openings.ts";
import { Refusal } from "../../errors.ts";
import type { Message, Reply } from "../../scripts/protocol.ts";
import type { Runner } from "../../scripts/runner.ts";
import type { Taken } from "../allowance.ts";
import type { Transact } from "../context.ts";
import { type RunScript, ScriptError } from "../scripts/calls.ts";
import { verify } from "../verify/verify.ts";
import type { Inspection } from "./api.ts";
import { drill } from "./drill.ts";
import { explain } from "./explain.ts";
import { explainSeries } from "./explain-series.ts";
import { preview } from "./preview.ts";
import { type Inspecting, replayOfSaved } from "./replay.ts";

/** A transaction holds a connection, which on the embedded database is the only one. */
const SCRIPT_PATIENCE_MS = 250;
const RESTARTS_IN_VAIN = 2;

class SlowScript extends Error {
  constructor(readonly reply: Promise<unknown>) {
    super();
  }
}

export function inspectionOn(
  transact: Transact,
  runner: Runner,
  checkCode: (sql: string) => Promise<void>,
): Inspection {
  /** Waits for a slow script outside the transaction, and then begins again with the replies that it has. */
  async function inspect<T>(work: (context: Inspecting) => Promise<T>, taken?: Taken): Promise<T> {
    const replies = new Map<string, Promise<Message<Reply>>>();
    let awaited: Promise<unknown> | null = null;
    let restartsInVain = 0;
    const runScript: RunScript = async ({ script, frame }) => {
      const key = hash("sha256", frame, "base64");
      if (replies.get(key) === awaited) restartsInVain = 0;
      const reply = replies.get(key) ?? runner.run(script.language, frame);
      replies.set(key, reply);
      // Inputs that change faster than the script runs would have it begin again for ever.
      if (restartsInVain === RESTARTS_IN_VAIN) return reply;
      const answered = await Promise.race([reply, setTimeout(SCRIPT_PATIENCE_MS, null, { ref: false })]);
      return answered ?? Promise.reject(new SlowScript(reply));
    };
    for (;;) {
      try {
        return await transact(READING, (context) => work({ ...context, runScript, taken }));
      } catch (error) {
        if (error instanceof ScriptError) throw new Refusal("BAD_DEFINITION", error.message);
        if (!(error instanceof SlowScript)) throw error;
        restartsInVain++;
        awaited = error.reply;
        await awaited;
      }
    }
  }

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
