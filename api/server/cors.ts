import type { IncomingMessage, ServerResponse } from "node:http";
import { isAllowedOrigin, type Reach } from "./reach.ts";

const PREFLIGHT = {
  "access-control-allow-methods": "GET, POST, PUT",
  "access-control-allow-headers": "authorization, content-type, content-encoding",
  "access-control-max-age": "600",
};

/** Lets a page of an allowed origin read the response. Tells whether the request was a preflight, and so is answered. */
export function serveCors(reach: Reach, { headers: { origin }, method }: IncomingMessage, response: ServerResponse) {
  if (reach.allowedOrigins?.length) response.appendHeader("vary", "origin");
  if (origin === undefined || !isAllowedOrigin(reach, origin)) return false;
  response.setHeader("access-control-allow-origin", origin);
  response.setHeader("access-control-expose-headers", "headrace-settled, headrace-overwritten");
  if (method === "OPTIONS") response.writeHead(204, PREFLIGHT).end();
  return method === "OPTIONS";
}
