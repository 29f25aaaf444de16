import { closeSync, fsyncSync, openSync, statSync } from "node:fs";

/** Waits until a file, or the names in a folder, are on the disk. */
export function flush(path: string): void {
  // Windows cannot flush a folder, and flushes a file only if it is open for writing.
  const isFolder = statSync(path).isDirectory();
  if (isFolder && process.platform === "win32") return;
  const descriptor = openSync(path, isFolder ? "r" : "r+");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
