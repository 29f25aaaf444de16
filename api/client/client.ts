import { setTimeout } from "node:timers/promises";
import { isBusy, Refusal, type RefusalCode } from "../errors.ts";

/** Something outside the command's arguments went wrong, and the message says all there is to know. */
export class Failure extends Error {}

interface Answer<Data> {
  data?: Data;
  errors?: { message: string; extensions?: { code?: RefusalCode } }[];
}

export interface Client {
  /** Throws the server's first error as a `Refusal`. */
  call<Data>(query: string, variables?: object): Promise<Data>;
  /** The same, for a request that is JSON already. */
  post<Data>(body: string | Uint8Array<ArrayBuffer>): Promise<Data>;
}

export function endpointOf(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Refusal(
      "BAD_VALUE",
      `"${address}" is not a server's address. Write it as http://127.0.0.1:4000/graphql.`,
    );
  }
  if (url.pathname === "/") url.pathname = "/graphql";
  return url;
}

/** The key is a variable and no option, since other users of the machine can see a command's arguments. */
export function credentials(key = process.env.HEADRACE_KEY?.trim()): Record<string, string> {
  if (!key) return {};
  if (/^\w+$/.test(key)) return { authorization: `Bearer ${key}` };
  throw new Refusal("BAD_VALUE", "HEADRACE_KEY is not a key. Set it to what `headrace keys create` printed.");
}

const headersOf = (key?: string) => ({ "content-type": "application/json", ...credentials(key) });

const send = (url: URL, request: RequestInit): Promise<Response> =>
  fetch(url, { method: "POST", ...request }).catch((error: Error) => {
    const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
    throw new Failure(`Cannot reach ${url} (${code ?? message}). Start \`headrace serve\`, or correct --url.`);
  });

async function dataOf<Data>(url: URL, response: Response): Promise<Data> {
  const answer: Answer<Data> | null = await response.json().catch(() => null);
  const error = answer?.errors?.[0];
  if (error?.extensions?.code) throw new Refusal(error.extensions.code, error.message, error.extensions);
  if (error || !answer?.data) {
    throw new Failure(`${url} did not answer as Headrace does (HTTP ${response.status}). Check --url.`);
  }
  return answer.data;
}

const clientOf = (post: Client["post"]): Client => ({
  post,
  call: (query, variables) => post(JSON.stringify({ query, variables })),
});

export function connect(address: string, key?: string): Client {
  const headers = headersOf(key);
  const url = endpointOf(address);
  return clientOf(async (body) => dataOf(url, await send(url, { headers, body })));
}

const BUSY_PAUSE_MS = 1_000;

/** A client that sends a request again for as long as the server is busy. */
export function patient(client: Client): Client {
  async function post<Data>(body: Parameters<Client["post"]>[0]): Promise<Data> {
    for (let isFirst = true; ; isFirst = false) {
      try {
        return await client.post(body);
      } catch (error) {
        if (!isBusy(error)) throw error;
        if (isFirst) console.error("The server is busy. Waiting for it to catch up.");
        await setTimeout(BUSY_PAUSE_MS);
      }
    }
  }
  return clientOf(post);
}

/** The long answer of a path beside the API's, as it arrives. */
export async function* download(address: string, path: string): AsyncGenerator<Uint8Array> {
  const url = new URL(path, endpointOf(address));
  const response = await send(url, { headers: headersOf() });
  if (!response.ok) await dataOf(url, response);
  try {
    yield* response.body ?? [];
  } catch {
    throw new Failure(`The answer of ${url} broke off. The server's log has the details.`);
  }
}
