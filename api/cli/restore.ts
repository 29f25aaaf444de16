import { restore } from "../../db/backup/restore.ts";
import { openStorage } from "../../db/connection/open.ts";
import { writeStamp } from "../time/stamps.ts";
import { explainFailure, storageOf } from "./serve.ts";

export async function restoreFile(file: string, { data }: { data?: string }): Promise<void> {
  const storage = storageOf(data);
  const restoring = restore(file, () => openStorage(storage, null));
  const { takenAt } = await restoring.catch(explainFailure("restore into", storage));
  console.log(`Restored the backup of ${writeStamp(takenAt)} into ${"url" in storage ? "Postgres" : storage.folder}.`);
}
