import { connect } from "../../api/client/client.ts";
import { applyDdl, readPages, settle, writeRequest } from "../../api/client/operations.ts";
import { type ServerOptions, startServer } from "../../api/server/server.ts";
import { freshStorage } from "./database.ts";

/** "meter/m1/kwh" as a StreamRef. */
export function refOf(path: string) {
  const [template = "", component = "", stream = ""] = path.split("/");
  return { template, component, stream };
}

/** Refusals are thrown, with their `code`. */
export function clientOf(url: string, key?: string) {
  const client = connect(url, key);
  return {
    url,
    call: client.call,
    ddl: (sql: string) => applyDdl(client, sql),
    write: (path: string, times: number[], values: unknown[]) =>
      client.post(writeRequest([{ ref: refOf(path), times, values }])),
    settle: () => settle(client),
    /** Every sample of a stream, as [time, value]. */
    async read(path: string) {
      const samples: [number, unknown][] = [];
      for await (const { times, values } of readPages(client, refOf(path))) {
        for (const [index, time] of times.entries()) samples.push([time, values[index]]);
      }
      return samples;
    },
  };
}

/** A server in this process, on a fresh database and a free loopback port. */
export async function freshServer(options: Partial<ServerOptions> = {}) {
  const storage = await freshStorage();
  const server = await startServer({ storage: storage.location, port: 0, workers: 0, ...options });
  return { ...clientOf(server.url), mqttUrl: server.mqttUrl, storage, stop: () => server.close().then(storage.remove) };
}
