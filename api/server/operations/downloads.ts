// The long answers: a backup, and the findings of a verification. One that fails midway is cut off, never ended.
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { Logger } from "pino";
import type { Engine } from "../../engine/api.ts";
import { Refusal } from "../../errors.ts";

/** A client that has stopped reading would otherwise hold its snapshot for ever. */
const IDLE_MS = 600_000;

/** The headers wait for the first piece, so that a failure to begin is answered like any other. */
async function stream(response: ServerResponse, type: string, source: AsyncIterable<Buffer | string>): Promise<void> {
  const pieces = source[Symbol.asyncIterator]();
  try {
    const first = await pieces.next();
    response.setTimeout(IDLE_MS, () => response.destroy());
    response.writeHead(200, { "content-type": type, "cache-control": "no-store" });
    if (!first.done) response.write(first.value);
    await pipeline({ [Symbol.asyncIterator]: () => pieces }, response);
  } finally {
    await pieces.return?.();
  }
}

/** Each holds a connection or a temporary file, so there is one at a time. */
export function backupsOf(engine: Engine, log: Logger): (response: ServerResponse) => Promise<void> {
  let isRunning = false;
  return async (response) => {
    if (isRunning) throw new Refusal("IN_USE", "This server is sending another backup. Wait until that has ended.");
    isRunning = true;
    try {
      await stream(response, "application/gzip", engine.backup());
      log.info("backup sent");
    } finally {
      isRunning = false;
    }
  };
}

export function sendVerification(engine: Engine, template: string | null, response: ServerResponse): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for await (const verified of engine.verify(template)) yield `${JSON.stringify(verified)}\n`;
    yield "null\n";
  }
  return stream(response, "application/jsonl", lines());
}
