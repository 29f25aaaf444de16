// The deriver's calls to scripts. It waits for one only as long as its turn may last: a slow script goes on in the
// background, and the reply is kept for a later turn that asks the very same. Each output asks, and one run serves all.
import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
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
}

interface Kept {
  reply: Message<Reply>;
  /** The ids of the outputs that have not had it. One that asks again is being derived afresh. */
  unserved: Set<number>;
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
  /** The keys of the components that each script is running for, by the id of its first output. */
  const running = new Map<number, Set<number>>();
  const runningOf = ({ outputs: [first] }: ScriptRequest["script"]) => {
    const components = running.get(first?.id ?? 0) ?? new Set<number>();
    running.set(first?.id ?? 0, components);
    return components;
  };

  const isBusy: Background["isBusy"] = ({ script, component }) =>
    runningOf(script).has(component.key) || runningOf(script).size >= RUNNING_PER_SCRIPT;

  async function start({ script, component, frame }: ScriptRequest, key: string): Promise<Kept> {
    runningOf(script).add(component.key);
    const made = {
      reply: await runner.run(script.language, frame),
      unserved: new Set(script.outputs.map(({ id }) => id)),
    };
    runningOf(script).delete(component.key);
    kept.set(key, made);
    return made;
  }

  async function waitFor(request: ScriptRequest, stream: string, key: string, isOver: () => boolean): Promise<Kept> {
    if (isBusy(request) || (request.mayStop && isOver())) throw new StillRunning();
    const unused = leftRunning.get(stream) ?? 0;
    const run = start(request, key);
    const made = await (unused < UNUSED_REPLIES ? unlessOver(run, isOver) : run);
    if (made) return made;
    leftRunning.set(stream, unused + 1);
    run.then(onReply);
    throw new StillRunning();
  }

  return {
    isBusy,
    runUntil: (isOver) => async (request) => {
      const { script, column, component, frame } = request;
      const stream = `${script.outputs[0]?.id} ${component.key}`;
      const key = `${stream} ${hash("sha256", frame, "base64")}`;
      const known = kept.get(key);
      const { reply, unserved } = known?.unserved.has(column.id) ? known : await waitFor(request, stream, key, isOver);
      leftRunning.delete(stream);
      unserved.delete(column.id);
      if (unserved.size === 0) kept.delete(key);
      return reply;
    },
  };
}
