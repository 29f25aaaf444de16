// A scratch database for Headrace, which outlives the servers that are started on it.
import { randomBytes } from "node:crypto";
import { mkdtemp, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import postgres from "postgres";

export interface Storage {
  name: string;
  /** What points `headrace serve` at it. */
  serveArguments: string[];
  environment: Record<string, string>;
  /** Tables and indexes, without the write-ahead log. */
  bytes(): Promise<number>;
  drop(): Promise<void>;
}

export async function postgresStorage(serverUrl: string): Promise<Storage> {
  const sql = postgres(serverUrl, { max: 1 });
  const database = `headrace_bench_${randomBytes(6).toString("hex")}`;
  const url = new URL(serverUrl);
  url.pathname = `/${database}`;
  await sql`CREATE DATABASE ${sql(database)}`;
  const [setting] = await sql`SELECT current_setting('server_version') AS version, current_setting('fsync') AS fsync`;
  return {
    name: `Postgres ${setting?.version}, fsync ${setting?.fsync}`,
    serveArguments: [],
    environment: { DATABASE_URL: url.href },
    async bytes() {
      const [size] = await sql`SELECT pg_database_size(${database}) AS bytes`;
      return Number(size?.bytes);
    },
    async drop() {
      await sql`DROP DATABASE ${sql(database)} WITH (FORCE)`;
      await sql.end();
    },
  };
}

/** Its files go when the caller removes `folder`. */
export function embeddedStorage(folder: string): Storage {
  const data = join(folder, "headrace");
  return {
    name: "the embedded database",
    serveArguments: ["--data", data],
    environment: { DATABASE_URL: "" },
    async bytes() {
      const paths = (await readdir(data, { recursive: true })).filter((path) => !path.includes("pg_wal"));
      const files = await Promise.all(paths.map((path) => stat(join(data, path))));
      return files.reduce((sum, file) => sum + file.size, 0);
    },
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
