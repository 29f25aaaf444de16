import { createWriteStream, existsSync } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { checkBackup } from "../../db/backup/file.ts";
import { flush } from "../../db/connection/flush.ts";
import { download, Failure } from "../client/client.ts";
import { Refusal } from "../errors.ts";
import { writeStamp } from "../time/stamps.ts";
import { counted } from "./text.ts";

/** The file gets its name only once it is whole, checked and on the disk. */
export async function backup(file: string, { url, force }: { url: string; force?: boolean }): Promise<void> {
  if (!force && existsSync(file)) throw new Refusal("IN_USE", `${file} exists. Choose another name, or add --force.`);
  const draft = `${file}.${process.pid}.partial`;
  try {
    await pipeline(download(url, "backup"), createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true }));
    const { takenAt } = await checkBackup(draft);
    await rename(draft, file);
    flush(dirname(file));
    console.log(`Wrote ${counted((await stat(file)).size, "byte")} to ${file}, as of ${writeStamp(takenAt)}.`);
  } catch (error) {
    await rm(draft, { force: true });
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new Failure(`Cannot write ${file}: ${message}`) : error;
  }
}
