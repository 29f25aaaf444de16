import { randomUUID } from "node:crypto";
import { open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";

const READ_BYTES = 256 * 1024;

/** Drains a stream into a temporary file at full speed, and gives its bytes at the reader's pace. */
export async function* spooled(start: () => Readable): AsyncGenerator<Buffer> {
  const path = join(tmpdir(), `headrace-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  // Without a name, it is gone even if the process is killed.
  await rm(path);
  const source = start();
  let isWritten = false;
  let onWrite = () => {};
  async function write(): Promise<void> {
    try {
      for await (const bytes of source) {
        await file.appendFile(bytes);
        onWrite();
      }
    } finally {
      isWritten = true;
      onWrite();
    }
  }
  const writing = write();
  const ended = writing.catch(() => {});
  try {
    for (let position = 0; ; ) {
      const wasWritten = isWritten;
      const more = new Promise<void>((resolve) => {
        onWrite = resolve;
      });
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(READ_BYTES), 0, READ_BYTES, position);
      position += bytesRead;
      if (bytesRead > 0) yield buffer.subarray(0, bytesRead);
      else if (wasWritten) return await writing;
      else await more;
    }
  } finally {
    source.destroy();
    await ended;
    await file.close();
  }
}
