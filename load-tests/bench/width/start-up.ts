// From starting `headrace serve` to its first answer: on a new database, and later on one that holds components.
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { withServer } from "../server.ts";
import { embeddedStorage, postgresStorage, type Storage } from "../storage.ts";
import { checkStored } from "./check.ts";
import { createTables, load, samplesIn } from "./run-shape.ts";
import { heldAt, type Series } from "./series.ts";
import { manyComponents } from "./shapes.ts";

export type Print = (step: string, samples: number, elapsedMs: number) => void;

async function timeStarts(name: string, storage: Storage, data: Series[], print: Print): Promise<void> {
  try {
    let began = performance.now();
    await withServer(storage, async (client) => {
      print(`${name}, first`, 0, performance.now() - began);
      await client.applyAndSettle(createTables(manyComponents));
      await load(client, data);
    });
    began = performance.now();
    await withServer(storage, async ({ url }) => {
      print(`${name}, later`, samplesIn(data), performance.now() - began);
      for (const last of data.slice(-1)) await checkStored(url, { ...last, valueAt: (time) => heldAt(last, time) });
    });
  } finally {
    await storage.drop();
  }
}

export async function timeStartUp(folder: string, data: Series[], print: Print): Promise<void> {
  const embedded = embeddedStorage(await mkdtemp(join(folder, "start-")));
  // The server would otherwise inherit the benchmark's own DATABASE_URL.
  await timeStarts("embedded", { ...embedded, environment: { DATABASE_URL: "" } }, data, print);
  const { DATABASE_URL } = process.env;
  if (DATABASE_URL) await timeStarts("Postgres", await postgresStorage(DATABASE_URL), data, print);
}
