import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Requests wait on disk until the whole file has been read, so that a bad last line stops the first write too. */
export interface Spool {
  add(request: string, samples: number): void;
  requests(): Iterable<{ body: Uint8Array<ArrayBuffer>; samples: number }>;
  close(): void;
}

export function openSpool(): Spool {
  const path = join(tmpdir(), `headrace-import-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  // Without a name, it is gone however we end.
  unlinkSync(path);
  const entries: { bytes: number; samples: number }[] = [];
  return {
    add(request, samples) {
      const body = Buffer.from(request);
      writeFileSync(descriptor, body);
      entries.push({ bytes: body.length, samples });
    },
    *requests() {
      let position = 0;
      for (const { bytes, samples } of entries) {
        const body = new Uint8Array(bytes);
        position += readSync(descriptor, body, 0, bytes, position);
        yield { body, samples };
      }
    },
    close: () => closeSync(descriptor),
  };
}
