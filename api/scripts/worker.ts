// One worker process, of either language.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import type { Duplex, Readable } from "node:stream";
import { MAX_SCRIPT_PAGE_MS } from "../limits.ts";
import { type Message, messagesFrom, type Reply } from "./protocol.ts";

export interface Worker {
  /** Takes a call's frame. If the process dies or hangs, the reply says so and is spent. */
  ask(frame: Buffer): Promise<Message<Reply>>;
  hasEnded(): boolean;
  kill(): Promise<unknown>;
}

export type Command = [program: string, ...arguments_: string[]];

const { resolve } = createRequire(import.meta.url);

export const javascriptCommand = (): Command => [process.execPath, resolve("#scripts/javascript")];
export const pythonCommand = (interpreter: string): Command => [interpreter, resolve("#scripts/python")];

/** All that a worker gets. It makes clocks, sets and sums the same on every server. */
const ENVIRONMENT = { TZ: "UTC", PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", OPENBLAS_NUM_THREADS: "1" };

const START_MS = 60_000;
/** A worker stops a slow script itself, which gives the line. This is for one that cannot be stopped. */
const GRACE_MS = 1500;
const KEPT_ERROR_CHARACTERS = 2000;

export const failedReply = (message: string): Message<Reply> => ({
  header: {
    texts: [],
    state: null,
    pages: 0,
    printed: [],
    assigned: [],
    error: { message, line: null, time: null },
    isSpent: true,
  },
  columns: [],
});

export function startWorker([program, ...parameters]: Command): Worker {
  // Messages have a pipe of their own, since a library may write to the standard output.
  const child = spawn(program, parameters, {
    env: ENVIRONMENT,
    cwd: tmpdir(),
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const pipe = (child.stdio[3] as Duplex).on("error", () => {});
  const replies = messagesFrom<Reply>(pipe);
  let complaint = "";
  (child.stderr as Readable).setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-KEPT_ERROR_CHARACTERS);
  });
  const ending = once(child, "exit").then(
    ([code, signal]) => (!signal && complaint.trim().split("\n").at(-1)) || `it ended with ${signal ?? `code ${code}`}`,
    (error: Error) => error.message,
  );
  function kill(): Promise<string> {
    child.kill("SIGKILL");
    return ending;
  }

  async function nextReply(withinMs: number, ifLate: string, ifDead: string): Promise<Message<Reply> | string> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<string>((resolve) => {
      timer = setTimeout(resolve, withinMs, ifLate);
    });
    const next = replies.next().catch(() => ({ value: undefined }));
    const dead = async () => `${ifDead}: ${await ending}`;
    return Promise.race([next.then(({ value }) => value ?? dead()), late]).finally(() => clearTimeout(timer));
  }

  const greeting = nextReply(START_MS, "its worker did not start in time", "its worker did not start");
  return {
    async ask(frame) {
      const started = await greeting;
      if (typeof started === "string") return failedReply(started);
      // Warnings from earlier calls do not say why it died in this one.
      complaint = "";
      pipe.write(frame);
      const tooLong = `it took more than ${MAX_SCRIPT_PAGE_MS / 1000} s on one page`;
      const reply = await nextReply(MAX_SCRIPT_PAGE_MS + GRACE_MS, tooLong, "its worker died");
      return typeof reply === "string" ? failedReply(reply) : reply;
    },
    hasEnded: () => child.exitCode !== null || child.signalCode !== null,
    kill,
  };
}
