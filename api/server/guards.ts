// There are no keys, so what keeps a web page in the user's browser away from the data is these checks.
import type { IncomingMessage } from "node:http";
import { Refusal } from "../errors.ts";

export const GRAPHQL_PATH = "/graphql";

/** Any port, so that a tunnel works. Another name is a page that has pointed its own DNS at this machine. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const JSON_TYPE = /^application\/json\s*(;|$)/i;

export function refuseForeign({ headers, method }: IncomingMessage): void {
  const forbid = (message: string) => new Refusal("FORBIDDEN", message);
  if (!LOOPBACK_HOST.test(headers.host ?? "")) {
    throw forbid(`The host ${JSON.stringify(headers.host)} is not this server. Use localhost or 127.0.0.1.`);
  }
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`) {
    throw forbid(`Pages from ${JSON.stringify(headers.origin)} may not call this server.`);
  }
  // An image or a script names no origin. Following a link to GraphiQL is harmless.
  if (/^(cross|same)-site$/.test(headers["sec-fetch-site"] ?? "") && headers["sec-fetch-dest"] !== "document") {
    throw forbid("Pages from other sites may not call this server.");
  }
  if (method === "POST" && !JSON_TYPE.test(headers["content-type"] ?? "")) {
    throw forbid('Only JSON may be posted, since any web page can post a form. Send "Content-Type: application/json".');
  }
}

export function refuseOtherPaths({ url }: IncomingMessage): void {
  if (url?.split("?", 1)[0] === GRAPHQL_PATH) return;
  throw new Refusal("NOT_FOUND", `There is nothing at ${url}. The studio is at /, and the API at ${GRAPHQL_PATH}.`);
}
