import { closeSync, mkdirSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { UnusableDatabase } from "./unusable.ts";

/** Made first and never removed, so it also marks the folder as ours. */
const LOCK_FILE = "headrace.lock";

/** What systems put into a folder that its user thinks of as empty. */
const LITTER = new Set(["lost+found", ".DS_Store"]);

/** Claims a data folder, creating it if need be, and gives the function that frees it. Our death frees it too. */
export function lockFolder(folder: string): () => void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const entries = readdirSync(folder).filter((entry) => !LITTER.has(entry));
  if (entries.length > 0 && !entries.includes(LOCK_FILE)) {
    throw new UnusableDatabase(
      `${folder} holds other files (such as ${entries[0]}) and is not a Headrace data folder. Choose a new or empty one.`,
    );
  }
  const descriptor = openSync(join(folder, LOCK_FILE), "a");
  if (!tryLock(descriptor)) {
    closeSync(descriptor);
    throw new UnusableDatabase(
      `${folder} is in use by another Headrace server. Stop that one, or choose another folder. ` +
        "Several servers can share a Postgres database: set DATABASE_URL.",
    );
  }
  return () => closeSync(descriptor);
}
