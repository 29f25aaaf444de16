// The check of keys, for what arrives over HTTP.
import type { IncomingMessage } from "node:http";
import type { Caller, Gate } from "../keys/gate.ts";
import type { Scope } from "../keys/scopes.ts";
import { isLoopback, type Reach } from "./reach.ts";

/** Who may use a server: with which keys, by which names and from which pages. */
export interface Access {
  gate: Gate;
  reach: Reach;
}

/** The key in an `Authorization` header, or in what stands for one. */
export const bearerIn = (authorization: unknown): string | undefined =>
  typeof authorization === "string" ? /^Bearer +(\S+) *$/i.exec(authorization)?.[1] : undefined;

/** A proxy on this machine connects over loopback, but its callers may be anywhere. */
const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via"];

/** `secret` is a key that came some other way. The header goes before it. */
export function admitRequest(gate: Gate, { headers, socket }: IncomingMessage, secret?: string): Promise<Caller> {
  // Inside another program's server, only the connection tells where that listens.
  const isBeyondLoopback = socket.destroyed || !isLoopback(socket.localAddress ?? "localhost");
  const isRemote = isBeyondLoopback || PROXY_HEADERS.some((name) => name in headers);
  return gate.admit(bearerIn(headers.authorization) ?? secret, isRemote);
}

/** The check for a path that needs one scope. It refuses with `UNAUTHENTICATED` or `FORBIDDEN`. */
export async function authorize(gate: Gate, request: IncomingMessage, scope: Scope, secret?: string): Promise<Caller> {
  const caller = await admitRequest(gate, request, secret);
  caller.require(`${request.method} ${request.url?.split("?", 1)[0]}`, scope);
  return caller;
}
