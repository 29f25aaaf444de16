// An inspection waits only briefly for scripts while it holds the database and the core. Then it lets go of both, waits
// for the reply, and begins again with the replies and the snapshots of inputs that it has.
import { hash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { Refusal } from "../../../errors.ts";
import type { Message, Reply } from "../../../scripts/protocol.ts";
import type { Runner } from "../../../scripts/runner.ts";
import type { RunScript } from "../../evaluate/scripts/calls.ts";
import { Interruption, type Snapshot } from "../../evaluate/scripts/interruption.ts";

/** For all the calls of one try together. */
const PATIENCE_MS = 250;
const RESTARTS_IN_VAIN = 5;

export interface Scripting {
  runScript: RunScript;
  /** The inputs of the pages at which earlier tries were interrupted. */
  snapshots: Map<string, Snapshot>;
  /** By component: where the rows ended at the first try. Later tries do not chase the rows that arrive meanwhile. */
  ends: Map<number, number>;
}

class SlowScript extends Interruption {
  constructor(readonly reply: Promise<unknown>) {
    super();
  }
}

export async function withPatience<T>(runner: Runner, tryOnce: (scripting: Scripting) => Promise<T>): Promise<T> {
  const replies = new Map<string, Promise<Message<Reply>>>();
  const kept = { snapshots: new Map(), ends: new Map() };
  let awaited: Promise<unknown> | null = null;
  for (let restartsInVain = 0; restartsInVain <= RESTARTS_IN_VAIN; restartsInVain++) {
    let patienceMs = PATIENCE_MS;
    const runScript: RunScript = async ({ script, frame }) => {
      const key = hash("sha256", frame, "base64");
      const reply = replies.get(key) ?? runner.run(script.language, frame);
      replies.set(key, reply);
      if (reply === awaited) restartsInVain = 0;
      const began = performance.now();
      const answered = await Promise.race([reply, setTimeout(Math.max(1, patienceMs), null, { ref: false })]);
      patienceMs -= performance.now() - began;
      return answered ?? Promise.reject(new SlowScript(reply));
    };
    try {
      return await tryOnce({ ...kept, runScript });
    } catch (error) {
      if (!(error instanceof SlowScript)) throw error;
      awaited = error.reply;
      await awaited;
    }
  }
  throw new Refusal(
    "LIMIT_EXCEEDED",
    "the inputs of these rows keep changing faster than their script runs; ask for earlier rows",
  );
}
