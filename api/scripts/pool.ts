// The worker processes of one language. They start when needed, and end when idle.
import { MAX_SCRIPT_WORKERS } from "../limits.ts";
import type { Message, Reply } from "./protocol.ts";
import { type Command, failedReply, startWorker, type Worker } from "./worker.ts";

const IDLE_MS = 300_000;

export interface Pool {
  run(frame: Buffer): Promise<Message<Reply>>;
  close(): Promise<unknown>;
}

export function createPool(command: Command): Pool {
  const workers = new Set<Worker>();
  const idle: { worker: Worker; timer: NodeJS.Timeout }[] = [];
  const waiting: (() => void)[] = [];
  let running = 0;
  let isClosed = false;

  function retire(worker: Worker): Promise<unknown> {
    workers.delete(worker);
    return worker.kill();
  }

  function take(): Worker {
    const resting = idle.pop();
    clearTimeout(resting?.timer);
    // One that died while idle, say for want of memory, is not the next script's fault.
    if (resting?.worker.hasEnded()) {
      workers.delete(resting.worker);
      return take();
    }
    const worker = resting?.worker ?? startWorker(command);
    workers.add(worker);
    return worker;
  }

  async function runOn(worker: Worker, frame: Buffer): Promise<Message<Reply>> {
    const reply = await worker.ask(frame);
    if (reply.header.isSpent) await retire(worker);
    // Timers of one length ring in order, so the one that rings is the first.
    else idle.push({ worker, timer: setTimeout(() => idle.shift() && retire(worker), IDLE_MS).unref() });
    return reply;
  }

  return {
    async run(frame) {
      if (running === MAX_SCRIPT_WORKERS) await new Promise<void>((resolve) => waiting.push(resolve));
      else running++;
      try {
        return isClosed ? failedReply("the server is stopping") : await runOn(take(), frame);
      } finally {
        const next = waiting.shift();
        if (next) next();
        else running--;
      }
    },
    close() {
      isClosed = true;
      for (const { timer } of idle.splice(0)) clearTimeout(timer);
      return Promise.all([...workers].map(retire));
    },
  };
}
