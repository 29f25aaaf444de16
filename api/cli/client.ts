import { Refusal, type RefusalCode } from "../errors.ts";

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

export function connect(address: string, key?: string): Client {
  const headers = { "content-type": "application/json", ...credentials(key) };
  const url = endpointOf(address);
  async function post<Data>(body: string | Uint8Array<ArrayBuffer>): Promise<Data> {
    const request = { method: "POST", headers, body };
    const response = await fetch(url, request).catch((error: Error) => {
      const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
      throw new Failure(`Cannot reach ${url} (${code ?? message}). Start \`headrace serve\`, or correct --url.`);
    });
    const answer: Answer<Data> | null = await response.json().catch(() => null);
    const error = answer?.errors?.[0];
    if (error?.extensions?.code) throw new Refusal(error.extensions.code, error.message, error.extensions);
    if (error || !answer?.data) {
      throw new Failure(`${url} did not answer as Headrace does (HTTP ${response.status}). Check --url.`);
    }
    return answer.data;
  }
  return { post, call: (query, variables) => post(JSON.stringify({ query, variables })) };
}
