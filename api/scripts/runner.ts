// Both languages behind one interface.
import type { ScriptLanguage } from "../language/definitions.ts";
import {
  MAX_PRINTED_LENGTH,
  MAX_SCRIPT_MEMORY_BYTES,
  MAX_SCRIPT_OUTPUT_BYTES,
  MAX_SCRIPT_PAGE_MS,
  MAX_SCRIPT_STATE_BYTES,
} from "../limits.ts";
import { createPool } from "./pool.ts";
import { type Call, frameOf, type Message, type Reply } from "./protocol.ts";
import { failedReply, javascriptCommand, pythonCommand } from "./worker.ts";

export interface Runner {
  /** Never rejects: whatever goes wrong is the reply's error. */
  run(language: ScriptLanguage, frame: Buffer): Promise<Message<Reply>>;
  close(): Promise<unknown>;
}

/** A call of many pages returns after about this long, so that what it has done can be committed. */
const CALL_MS = 200;

const NO_PYTHON =
  "Python is off, since such a script can do whatever the server's user can. To allow it, start the server with " +
  "HEADRACE_PYTHON set to the path of an interpreter that has NumPy and pandas; or write the script in js";

export function callFrame(language: ScriptLanguage, call: Omit<Call, "limits">, columns: Float64Array[]): Buffer {
  const limits = {
    pageMs: MAX_SCRIPT_PAGE_MS,
    callMs: CALL_MS,
    memoryBytes: MAX_SCRIPT_MEMORY_BYTES[language],
    replyBytes: MAX_SCRIPT_OUTPUT_BYTES,
    stateBytes: MAX_SCRIPT_STATE_BYTES,
    line: MAX_PRINTED_LENGTH,
  };
  return frameOf<Call>({ header: { limits, ...call }, columns });
}

export function createRunner(python: string | null): Runner {
  const pools = { js: createPool(javascriptCommand()), python: python ? createPool(pythonCommand(python)) : null };
  return {
    run: async (language, frame) => pools[language]?.run(frame) ?? failedReply(NO_PYTHON),
    close: () => Promise.all([pools.js.close(), pools.python?.close()]),
  };
}
