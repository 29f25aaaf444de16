// The deriver's calls to scripts. It waits for one only as long as its batch may last: a slow script goes on in the
// background, and the reply is kept for a later batch that asks the very same. Each output asks, and one run serves all.

import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { isCoreWanted } from "../../../core-wasm/host.ts";
import type { Script, ScriptLanguage } from "../../language/definitions.ts";
import { MAX_SCRIPT_OUTPUT_BYTES, MAX_SCRIPT_WORKERS } from "../../limits.ts";
import type { Message, Reply } from "../../scripts/protocol.ts";
import type { Runner } from "../../scripts/runner.ts";
import type { RunScript, ScriptRequest } from "../evaluate/scripts/calls.ts";
import { type Call, StillRunning } from "../evaluate/scripts/interruption.ts";

export interface Background {
  /** Whether a call would have to wait for a worker that this script already holds. */
  isBusy(stream: Pick<ScriptRequest, "script" | "component">): boolean;
  runUntil(isOver: () => boolean): RunScript;
  /** Begins a call that will soon be asked for, if a worker is free, and throws `StillRunning`. */
  startEarly: RunScript;
}

interface Kept {
  reply: Message<Reply>;
  /** The ids of the outputs that have not had it. One that asks again is being derived afresh. */
  unserved: Set<number>;
}

interface Running extends Call {
  key: string;
  run: Promise<Kept>;
  /** A batch has given up waiting for it. */
  isLeft: boolean;
}

const POLL_MS = 10;
export const KEPT_MS = 60_000;
/** So that one script that never ends leaves workers for the others. */
const RUNNING_PER_SCRIPT = MAX_SCRIPT_WORKERS / 2;

const sizeOf = ({ reply: { header, columns } }: Kept) =>
  columns.reduce((sum, { byteLength }) => sum + byteLength, 0) +
  header.texts.reduce((sum, { length }) => sum + length, 1000 + (header.state?.length ?? 0));

const keyOf = ({ script, component, frame }: ScriptRequest) =>
  `${script.outputs[0]?.id} ${component.key} ${hash("sha256", frame, "base64")}`;

/** Null if the wait was over first. The caller holds the core, so it also gives way to whoever wants that. */
function unlessOver<T>(work: Promise<T>, isOver: () => boolean): Promise<T | null> {
  return new Promise((resolve) => {
    const timer = setInterval(() => (isOver() || isCoreWanted()) && finish(null), POLL_MS);
    function finish(result: T | null): void {
      clearInterval(timer);
      resolve(result);
    }
    work.then(finish);
  });
}

/** `script` is the id of its first output. Never rejects. */
export type CallScript = (script: number, language: ScriptLanguage, frame: Buffer) => Promise<Message<Reply>>;

/** For all of a server's derivers, which together must keep to `RUNNING_PER_SCRIPT` too. */
export function callsTo(runner: Runner): CallScript {
  const byScript = new Map<number, { calls: number; waiting: (() => void)[] }>();
  return async (script, language, frame) => {
    const open = byScript.get(script) ?? { calls: 0, waiting: [] };
    byScript.set(script, open);
    if (++open.calls > RUNNING_PER_SCRIPT) await new Promise<void>((resolve) => open.waiting.push(resolve));
    const reply = await runner.run(language, frame);
    if (--open.calls === 0) byScript.delete(script);
    open.waiting.shift()?.();
    return reply;
  };
}

export function createBackground(callScript: CallScript, onReply: () => void): Background {
  const kept = new LRUCache<string, Kept>({
    maxSize: 2 * MAX_SCRIPT_OUTPUT_BYTES,
    sizeCalculation: sizeOf,
    ttl: KEPT_MS,
  });
  /** By the id of a script's first output, and then by component. */
  const running = new Map<number, Map<number, Running>>();
  let isReplyAwaited = false;

  function runningOf({ outputs: [first] }: Script): Map<number, Running> {
    const byComponent = running.get(first?.id ?? 0) ?? new Map<number, Running>();
    running.set(first?.id ?? 0, byComponent);
    return byComponent;
  }

  const isBusy: Background["isBusy"] = ({ script, component }) => {
    const busy = runningOf(script).get(component.key)?.isLeft ?? runningOf(script).size >= RUNNING_PER_SCRIPT;
    isReplyAwaited ||= busy;
    return busy;
  };

  function start({ script, component, frame }: ScriptRequest, key: string): Running {
    const run = callScript(script.outputs[0]?.id ?? 0, script.language, frame).then((reply) => {
      const made = { reply, unserved: new Set(script.outputs.map(({ id }) => id)) };
      runningOf(script).delete(component.key);
      kept.set(key, made);
      started.isAnswered = true;
      if (isReplyAwaited) onReply();
      isReplyAwaited = false;
      return made;
    });
    const started: Running = { key, run, isLeft: false, isAnswered: false };
    runningOf(script).set(component.key, started);
    return started;
  }

  async function waitFor(request: ScriptRequest, key: string, isOver: () => boolean): Promise<Kept> {
    const earlier = runningOf(request.script).get(request.component.key);
    if (!earlier && (isBusy(request) || (request.mayStop && isOver()))) throw new StillRunning(null);
    const call = earlier ?? start(request, key);
    const made = call.key === key && !call.isLeft && (await unlessOver(call.run, isOver));
    if (made) return made;
    call.isLeft = isReplyAwaited = true;
    throw new StillRunning(call.key === key ? call : null);
  }

  return {
    isBusy,
    runUntil: (isOver) => async (request) => {
      const key = keyOf(request);
      const known = kept.get(key);
      const { reply, unserved } = known?.unserved.has(request.column.id) ? known : await waitFor(request, key, isOver);
      unserved.delete(request.column.id);
      if (unserved.size === 0) kept.delete(key);
      return reply;
    },
    async startEarly(request) {
      const [key, calls] = [keyOf(request), runningOf(request.script)];
      const mayStart = !kept.has(key) && !calls.has(request.component.key) && calls.size < RUNNING_PER_SCRIPT;
      throw new StillRunning(mayStart ? start(request, key) : null);
    },
  };
}
