// The benchmark reaches Headrace only as the command does: through GraphQL.
import * as command from "../../api/client/client.ts";
import { applyDdl, readPages, settle, writeRequest } from "../../api/client/operations.ts";
import type { SeriesInput, StreamRef } from "../../api/engine/model/nouns.ts";
import { timeMs } from "./measures.ts";

export interface Samples {
  times: number[];
  values: number[];
}

export type Client = ReturnType<typeof connect>;

export function connect(url: string) {
  const client = command.connect(url);
  return {
    url,
    request: client.call,
    settle: () => settle(client),
    async ping(): Promise<void> {
      await client.call("{ __typename }");
    },
    /** Returns once all that the definitions made stale is derived and stored. */
    async applyAndSettle(sql: string): Promise<void> {
      await applyDdl(client, sql);
      await settle(client);
    },
    /** Gives the milliseconds from sending the finished body to the answer. */
    write(series: SeriesInput[]): Promise<number> {
      const body = writeRequest(series);
      return timeMs(() => client.post(body));
    },
    async read(ref: StreamRef): Promise<Samples> {
      let all: Samples = { times: [], values: [] };
      for await (const { times, values } of readPages(client, ref)) {
        all = { times: all.times.concat(times), values: all.values.concat(values as number[]) };
      }
      return all;
    },
  };
}
