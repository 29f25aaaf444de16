// The benchmark reaches Headrace only as any client does: through GraphQL.
import type { SeriesInput, StreamRef } from "../../api/engine/api.ts";
import { timeMs } from "./measures.ts";

export interface Samples {
  times: number[];
  values: number[];
}

export interface Client {
  url: string;
  request<T>(query: string, variables?: object): Promise<T>;
  ping(): Promise<void>;
  /** Returns once all that the definitions made stale is derived and stored. */
  applyAndSettle(sql: string): Promise<void>;
  settle(): Promise<void>;
  /** Gives the milliseconds from sending the finished body to the answer. */
  write(series: SeriesInput[]): Promise<number>;
  read(ref: StreamRef): Promise<Samples>;
}

const APPLY = "mutation ($sql: String!) { ddlApply(sql: $sql) { statements } }";
const SETTLE = "mutation { derivationsSettle(timeoutMs: 240000) { settled } }";
const WRITE = "mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }";
const READ =
  "query ($ref: StreamRef!, $from: Instant) { stream(ref: $ref) { samples(from: $from) { times values next } } }";

export function connect(url: string): Client {
  async function post<T>(body: string): Promise<T> {
    const response = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body });
    const { data, errors } = (await response.json()) as { data: T; errors?: unknown };
    if (errors) throw new Error(`Headrace answered ${JSON.stringify(errors)}`);
    return data;
  }

  const request = <T>(query: string, variables: object = {}): Promise<T> => post(JSON.stringify({ query, variables }));

  async function settle(): Promise<void> {
    const { derivationsSettle } = await request<{ derivationsSettle: { settled: boolean } }>(SETTLE);
    if (!derivationsSettle.settled) throw new Error("Headrace did not settle in time.");
  }

  async function read(ref: StreamRef, from: string | null = null): Promise<Samples> {
    const { stream } = await request<{ stream: { samples: Samples & { next: string | null } } | null }>(READ, {
      ref,
      from,
    });
    if (!stream) throw new Error(`Headrace has no stream ${JSON.stringify(ref)}.`);
    const { times, values, next } = stream.samples;
    if (next === null) return { times, values };
    const rest = await read(ref, next);
    return { times: times.concat(rest.times), values: values.concat(rest.values) };
  }

  return {
    url,
    request,
    settle,
    read,
    async ping() {
      await request("{ __typename }");
    },
    async applyAndSettle(sql) {
      await request(APPLY, { sql });
      await settle();
    },
    write(series) {
      const body = JSON.stringify({ query: WRITE, variables: { series } });
      return timeMs(() => post(body));
    },
  };
}
