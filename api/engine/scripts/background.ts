// The deriver's calls to scripts. It waits for one only as long as its turn may last: a slow script goes on in the
// background, and the reply is kept for a later turn that asks the very same. Each output asks, and one run serves all.
import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Script } from "../../language/definitions.ts";
import { MAX_SCRIPT_OUTPUT_BYTES, MAX_SCRIPT_WORKERS } from "../../limits.ts";
import type { Message, Reply } from "../../scripts/protocol.ts";
import type { Runner } from "../../scripts/runner.ts";
import type { RunScript, ScriptRequest } from "./calls.ts";

/** The stream stays stale, and the deriver is woken when there is a reply. */
export class StillRunning extends Error {}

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

interface Running {
  key: string;
  run: Promise<Kept>;
  /** A turn has given up waiting for it. */
  isLeft: boolean;
}

const POLL_MS = 10;
const KEPT_MS = 60_000;
/** So that one script that never ends leaves workers for the others. */
const RUNNING_PER_SCRIPT = MAX_SCRIPT_WORKERS / 2;
/** A stream whose inputs change faster than its script runs would never get a reply that is still wanted. */
const UNUSED_REPLIES = 2;

const sizeOf = ({ reply: { header, columns } }: Kept) =>
  columns.reduce((sum, { byteLength }) => sum + byteLength, 0) +
  header.texts.reduce((sum, { length }) => sum + length, 1000 + (header.state?.length ?? 0));

const streamOf = ({ script, component }: ScriptRequest) => `${script.outputs[0]?.id} ${component.key}`;

const keyOf = (request: ScriptRequest) => `${streamOf(request)} ${hash("sha256", request.frame, "base64")}`;

/** Null if the wait was over first. */
function unlessOver<T>(work: Promise<T>, isOver: () => boolean): Promise<T | null> {
  return new Promise((resolve) => {
    const timer = setInterval(() => isOver() && finish(null), POLL_MS);
    function finish(result: T | null): void {
      clearInterval(timer);
      resolve(result);
    }
    work.then(finish);
  });
}

export function createBackground(runner: Runner, onReply: () => void): Background {
  const kept = new LRUCache<string, Kept>({
    maxSize: 2 * MAX_SCRIPT_OUTPUT_BYTES,
    sizeCalculation: sizeOf,
    ttl: KEPT_MS,
  });
  const leftRunning = new LRUCache<string, number>({ max: 10_000 });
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
    const run = runner.run(script.language, frame).then((reply) => {
      const made = { reply, unserved: new Set(script.outputs.map(({ id }) => id)) };
      runningOf(script).delete(component.key);
      kept.set(key, made);
      if (isReplyAwaited) onReply();
      isReplyAwaited = false;
      return made;
    });
    const started = { key, run, isLeft: false };
    runningOf(script).set(component.key, started);
    return started;
  }

  async function waitFor(request: ScriptRequest, key: string, isOver: () => boolean): Promise<Kept> {
    if (isBusy(request) || (request.mayStop && isOver())) throw new StillRunning();
    const unused = leftRunning.get(streamOf(request)) ?? 0;
    const call = runningOf(request.script).get(request.component.key) ?? start(request, key);
    const made = call.key === key && (await (unused < UNUSED_REPLIES ? unlessOver(call.run, isOver) : call.run));
    if (made) return made;
    leftRunning.set(streamOf(request), unused + 1);
    call.isLeft = isReplyAwaited = true;
    throw new StillRunning();
  }

  return {
    isBusy,
    runUntil: (isOver) => async (request) => {
      const key = keyOf(request);
      const known = kept.get(key);
      const { reply, unserved } = known?.unserved.has(request.column.id) ? known : await waitFor(request, key, isOver);
      leftRunning.delete(streamOf(request));
      unserved.delete(request.column.id);
      if (unserved.size === 0) kept.delete(key);
      return reply;
    },
    async startEarly(request) {
      const [key, calls] = [keyOf(request), runningOf(request.script)];
      if (!kept.has(key) && !calls.has(request.component.key) && calls.size < RUNNING_PER_SCRIPT) start(request, key);
      throw new StillRunning();
    },
  };
}
