import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { type Batch, requestOf } from "./request.ts";

interface Request {
  body: Uint8Array<ArrayBuffer>;
  samples: number;
}

/** Batches wait on disk until the whole file has been read, so that a bad last line stops the first write too. */
export interface Spool {
  add(batch: Batch): void;
  /** In order. Each is made while the caller waits for the server to store the one before. */
  requests(): AsyncIterable<Request>;
  close(): void;
}

export function openSpool(): Spool {
  const path = join(tmpdir(), `headrace-import-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  // Without a name, it is gone however we end.
  unlinkSync(path);
  const entries: { position: number; bytes: number }[] = [];
  let size = 0;

  async function requestAt(index: number): Promise<Request | null> {
    const entry = entries[index];
    if (!entry) return null;
    const stored = Buffer.allocUnsafe(entry.bytes);
    readSync(descriptor, stored, 0, entry.bytes, entry.position);
    const batch: Batch = deserialize(stored);
    return { body: await requestOf(batch), samples: batch.times.length };
  }

  return {
    add(batch) {
      const stored = serialize(batch);
      writeFileSync(descriptor, stored);
      entries.push({ position: size, bytes: stored.length });
      size += stored.length;
    },
    async *requests() {
      let request = await requestAt(0);
      for (let index = 1; request; index++) {
        const next = requestAt(index);
        // Its failure is thrown below, once the write that is under way has ended.
        next.catch(() => {});
        yield request;
        request = await next;
      }
    },
    close: () => closeSync(descriptor),
  };
}
