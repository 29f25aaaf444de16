// A scratch database for Headrace, which outlives the servers that are started on it.
import { mkdtemp, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { distribute } from "../../db/citus/distribute.ts";
import { administer, createDatabase, workersOf } from "./scratch-database.ts";

export interface Storage {
  name: string;
  /** What points `headrace serve` at it. */
  serveArguments: string[];
  environment: Record<string, string>;
  /** Tables and indexes, without the write-ahead log. */
  bytes(): Promise<number>;
  drop(): Promise<void>;
}

/** On a Citus coordinator, it is distributed. */
export async function postgresStorage(serverUrl: string): Promise<Storage> {
  const workers = await workersOf(serverUrl);
  const { url, workerUrls, remove } = await createDatabase(serverUrl, workers);
  if (workers.length > 0) await distribute(url);
  const [setting] = await administer(
    url,
    "SELECT current_setting('server_version') AS version, current_setting('fsync') AS fsync",
  );
  const bytesOf = async (node: string) =>
    Number((await administer(node, "SELECT pg_database_size(current_database()) AS bytes"))[0]?.bytes);
  return {
    name: `Postgres ${setting?.version}, fsync ${setting?.fsync}${workers.length > 0 ? `, with ${workers.length} Citus workers` : ""}`,
    serveArguments: [],
    environment: { DATABASE_URL: url },
    bytes: async () => (await Promise.all([url, ...workerUrls].map(bytesOf))).reduce((sum, bytes) => sum + bytes),
    drop: remove,
  };
}

export async function bytesIn(folder: string, counts = (_path: string) => true): Promise<number> {
  const paths = (await readdir(folder, { recursive: true })).filter(counts);
  // A running database may remove a file between the two calls.
  const files = await Promise.allSettled(paths.map((path) => stat(join(folder, path))));
  return files.reduce((sum, file) => sum + (file.status === "fulfilled" ? file.value.size : 0), 0);
}

/** Its files go when the caller removes `folder`. */
export function embeddedStorage(folder: string): Storage {
  const data = join(folder, "headrace");
  return {
    name: "the embedded database",
    serveArguments: ["--data", data],
    environment: { DATABASE_URL: "" },
    bytes: () => bytesIn(data, (path) => !path.includes("pg_wal")),
    async drop() {},
  };
}

/** On Postgres if there is a URL, else embedded, somewhere in `folder`. */
export const newStorage = async (postgresUrl: string | null, folder: string): Promise<Storage> =>
  postgresUrl ? postgresStorage(postgresUrl) : embeddedStorage(await mkdtemp(join(folder, "embedded-")));

export async function withStorage<T>(
  { postgresUrl, folder }: { postgresUrl: string | null; folder: string },
  work: (storage: Storage) => Promise<T>,
): Promise<T> {
  const storage = await newStorage(postgresUrl, folder);
  try {
    return await work(storage);
  } finally {
    await storage.drop();
  }
}
