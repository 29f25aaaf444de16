// From where, and by which names, a server may be called.
import { isIP } from "node:net";
import { Refusal } from "../errors.ts";

export interface Reach {
  /** The address that is listened on, also for MQTT. Beyond loopback, every request needs a key. By default, 127.0.0.1. */
  host?: string;
  /** More names that requests may have as their `Host`, or `*` for any. With these, every request needs a key. */
  allowedHosts?: readonly string[];
  /** The origins of other sites whose pages may call it. With `*`, for any, every request needs a key. */
  allowedOrigins?: readonly string[];
}

export const isLoopback = (address: string): boolean => /^(localhost|::1|(::ffff:)?127(\.\d+){3})$/i.test(address);

/** A name of its own means that a proxy brings requests from elsewhere. */
export const isExposed = ({ host, allowedHosts = [], allowedOrigins = [] }: Reach): boolean =>
  (host !== undefined && !isLoopback(host)) || allowedHosts.length > 0 || allowedOrigins.includes("*");

/** Any port, so that a tunnel works. An address is safe: a page that points its own DNS at us comes with its name. */
export function isAllowedHost({ host, allowedHosts = [] }: Reach, header: string): boolean {
  const name = header.toLowerCase().replace(/:\d+$/, "");
  if (isIP(name.replace(/^\[(.*)\]$/, "$1"))) return true;
  return ["localhost", host?.toLowerCase(), ...allowedHosts].some((allowed) => allowed === name || allowed === "*");
}

export const isAllowedOrigin = ({ allowedOrigins = [] }: Reach, origin: string): boolean =>
  allowedOrigins.includes(origin) || allowedOrigins.includes("*");

/** Behind a proxy, the scheme may be https and the `Host` may have been replaced. */
export function isOwnOrigin({ allowedHosts = [] }: Reach, origin: string, hostHeader: string): boolean {
  if (origin === `http://${hostHeader}` || origin === `https://${hostHeader}`) return true;
  return allowedHosts.some((name) => origin === `https://${name}`);
}

function hostName(text: string): string {
  if (/^(\*|[\w.-]+)$/.test(text)) return text.toLowerCase();
  throw new Refusal("BAD_VALUE", `"${text}" cannot be an allowed host. Give a name alone, such as data.example.com.`);
}

function origin(text: string): string {
  if (text === "*") return text;
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && url.href === `${url.origin}/` && !text.includes("*")) return url.origin;
  throw new Refusal("BAD_VALUE", `"${text}" cannot be an allowed origin. Write it as https://app.example.com.`);
}

/** In the form in which browsers send them. */
export const checkedReach = ({ host, allowedHosts = [], allowedOrigins = [] }: Reach): Reach => ({
  host,
  allowedHosts: allowedHosts.map(hostName),
  allowedOrigins: allowedOrigins.map(origin),
});
