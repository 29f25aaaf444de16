// The benchmark reaches Headrace only as the command does: through GraphQL.
import * as command from "../../api/client/client.ts";
import { applyDdl, readPages, settle, writeRequest } from "../../api/client/operations.ts";
import type { SeriesInput, StreamRef } from "../../api/engine/model/nouns.ts";
import { timeMs } from "./measures.ts";

const SAMPLES_PER_WRITE = 500_000;
const SERIES_PER_WRITE = 50_000;
const STREAMS_PER_READ = 200;

export interface Samples {
  times: number[];
  values: number[];
}

/** The body that writes one value at one time to each of the components 0, 1, 2 and so on. */
export const rowsRequest = (template: string, stream: string, time: number, values: number[]): string =>
  JSON.stringify({
    query: `mutation ($template: String!, $components: Ids!, $times: Times!, $columns: [ColumnInput!]!) {
      rowsWrite(template: $template, components: $components, times: $times, columns: $columns) { count }
    }`,
    variables: {
      template,
      components: values.map((_, id) => String(id)),
      times: [time],
      columns: [{ stream, values }],
    },
  });

export type Client = ReturnType<typeof connect>;

export function connect(url: string) {
  const client = command.connect(url);
  /** Gives the milliseconds from sending the finished body to the answer. */
  function write(series: SeriesInput[]): Promise<number> {
    const body = writeRequest(series);
    return timeMs(() => client.post(body));
  }
  return {
    url,
    post: client.post,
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
    write,
    /** The same, in as many requests as it takes. */
    async writeAll(all: Iterable<SeriesInput>): Promise<number> {
      const batch: SeriesInput[] = [];
      let [samples, elapsedMs] = [0, 0];
      for (const series of all) {
        if (samples >= SAMPLES_PER_WRITE || batch.length === SERIES_PER_WRITE) {
          elapsedMs += await write(batch.splice(0));
          samples = 0;
        }
        batch.push(series);
        samples += series.values.length;
      }
      return elapsedMs + (await write(batch));
    },
    /** Many short streams, each of which fits a page. */
    async *readEach(refs: StreamRef[]): AsyncGenerator<[StreamRef, Samples]> {
      for (let first = 0; first < refs.length; first += STREAMS_PER_READ) {
        const some = refs.slice(first, first + STREAMS_PER_READ);
        const variables = some.map((_, i) => `$s${i}: StreamRef!`);
        const fields = some.map((_, i) => `s${i}: stream(ref: $s${i}) { samples { times values } }`);
        const streams = await client.call<Record<string, { samples: Samples } | null>>(
          `query (${variables.join()}) { ${fields.join()} }`,
          Object.fromEntries(some.map((ref, i) => [`s${i}`, ref])),
        );
        for (const [i, ref] of some.entries()) yield [ref, streams[`s${i}`]?.samples ?? { times: [], values: [] }];
      }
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
