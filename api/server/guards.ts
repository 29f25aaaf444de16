// Until there are keys, only these checks keep a web page in the user's browser away from the data.
import type { IncomingMessage } from "node:http";
import { Refusal } from "../errors.ts";
import { FEED_PATH } from "./devices/feed.ts";
import { isAllowedHost, isAllowedOrigin, isOwnOrigin, type Reach } from "./reach.ts";

export const GRAPHQL_PATH = "/graphql";

const JSON_TYPE = /^application\/json\s*(;|$)/i;

export function refuseForeign(reach: Reach, { headers, method, url }: IncomingMessage): void {
  const { host = "", origin } = headers;
  const forbid = (message: string) => new Refusal("FORBIDDEN", message);
  if (!isAllowedHost(reach, host)) {
    throw forbid(
      `The host ${JSON.stringify(host)} is not this server. Use its address, or add the name to HEADRACE_HOSTS.`,
    );
  }
  if (origin !== undefined && !isOwnOrigin(reach, origin, host) && !isAllowedOrigin(reach, origin)) {
    throw forbid(`Pages from ${JSON.stringify(origin)} may not call this server, unless HEADRACE_ORIGINS lists it.`);
  }
  // An image or a script names no origin. Following a link to GraphiQL is harmless.
  const isFromOtherSite = /^(cross|same)-site$/.test(headers["sec-fetch-site"] ?? "");
  if (origin === undefined && isFromOtherSite && headers["sec-fetch-dest"] !== "document") {
    throw forbid("Pages from other sites may not call this server.");
  }
  // The feed takes any content type, and keeps pages away by itself.
  if (method === "POST" && url?.split("?", 1)[0] !== FEED_PATH && !JSON_TYPE.test(headers["content-type"] ?? "")) {
    throw forbid('Only JSON may be posted, since any web page can post a form. Send "Content-Type: application/json".');
  }
}

export function refuseOtherPaths({ url }: IncomingMessage): void {
  const path = url?.split("?", 1)[0];
  if (path === GRAPHQL_PATH) return;
  throw new Refusal("NOT_FOUND", `There is nothing at ${path}. The studio is at /, and the API at ${GRAPHQL_PATH}.`);
}
