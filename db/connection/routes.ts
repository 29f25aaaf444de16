// The ways to reach the database that a URL names, as options for postgres.js.
import { existsSync } from "node:fs";
import { connect } from "node:net";
import type postgres from "postgres";
import { tlsAttempts } from "./tls.ts";
import { UnusableDatabase } from "./unusable.ts";
import { choiceOf, type Parameters, readUrl, refuseParameter } from "./url.ts";

const USUAL_PORT = 5432;

/** Where libpq looks, on Debian and Red Hat, when it is given no host. */
const USUAL_SOCKETS = "/var/run/postgresql";

/** In seconds. libpq's own defaults would take minutes or hours to notice that a host has gone. */
const CONNECT_TIMEOUT_S = 10;
const KEEPALIVE_IDLE_S = 10;

export type Route = postgres.Options<Record<string, never>> & { host: [string]; connect_timeout: number };

export interface Routes {
  /** For each host in the order to try, its routes with and without TLS in the order to try. */
  hosts: Route[][];
  /** Whether to pass over a host that is read-only. */
  needsWritable: boolean;
  passfile: string | undefined;
}

function countOf(parameters: Parameters, name: keyof Parameters, usual: number): number {
  const text = parameters[name] ?? String(usual);
  return /^-?\d+$/.test(text) ? Math.max(0, Number(text)) : refuseParameter(parameters, name, "Give a whole number.");
}

function placesOf(parameters: Parameters): { host: string; address: string; port: number }[] {
  const [names = [], addresses = [], ports = []] = [parameters.host, parameters.hostaddr, parameters.port].map((list) =>
    list?.split(","),
  );
  const count = Math.max(1, names.length, addresses.length);
  if (names.length > 0 && addresses.length > 0 && names.length !== addresses.length) {
    refuseParameter(parameters, "hostaddr", "Give one address for each host.");
  }
  if ((ports.length > 1 && ports.length !== count) || ports.some((port) => !/^\d*$/.test(port) || +port > 65535)) {
    // Not quoted: it is the password, if the URL lacks its `@host`.
    throw new UnusableDatabase("The database's port must be a number up to 65535, or one for each host.");
  }
  return Array.from({ length: count }, (_, i) => {
    const [address = "", port] = [addresses[i], Number(ports[i] ?? ports[0]) || USUAL_PORT];
    const host = names[i] || address;
    const hasSocket = !host && existsSync(`${USUAL_SOCKETS}/.s.PGSQL.${port}`);
    return (hasSocket ? [USUAL_SOCKETS, "localhost"] : [host || "localhost"]).map((host) => ({ host, address, port }));
  }).flat();
}

const shuffled = <T>(items: T[]): T[] =>
  items
    .map((item) => ({ item, rank: Math.random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

export function routesOf(url: string, environment = process.env): Routes {
  const { parameters, settings } = readUrl(url, environment);
  choiceOf(parameters, "gssencmode", "prefer", "disable");
  if (parameters.requirepeer) refuseParameter(parameters, "requirepeer", "Node cannot check that. Leave it out.");
  const keepAliveS = countOf(parameters, "keepalives_idle", KEEPALIVE_IDLE_S) || KEEPALIVE_IDLE_S;
  const shared = {
    database: parameters.dbname,
    user: parameters.user,
    password: parameters.password,
    connect_timeout: countOf(parameters, "connect_timeout", CONNECT_TIMEOUT_S),
    keep_alive: countOf(parameters, "keepalives", 1) && keepAliveS,
    channel_binding: choiceOf(parameters, "channel_binding", "prefer", "disable", "require"),
    require_auth: parameters.require_auth,
    target_session_attrs: "any",
    connection: { ...settings, ...(parameters.options && { options: parameters.options }) },
  } as const;
  const sslnegotiation = choiceOf(parameters, "sslnegotiation", "postgres", "direct");
  const hosts = placesOf(parameters).map(({ host, address, port }) =>
    (host.startsWith("/") ? [false] : tlsAttempts(parameters)).map(
      (ssl): Route => ({
        ...shared,
        host: [host],
        port: [port],
        ssl,
        sslnegotiation,
        // The host's name is still the one that its certificate and the password file must have.
        socket: address ? () => connect({ host: address, port, noDelay: true }) : undefined,
      }),
    ),
  );
  const isWritableAsked = choiceOf(parameters, "target_session_attrs", "any", "read-write", "primary") !== "any";
  return {
    hosts: choiceOf(parameters, "load_balance_hosts", "disable", "random") === "random" ? shuffled(hosts) : hosts,
    needsWritable: isWritableAsked || (parameters.host ?? parameters.hostaddr ?? "").includes(","),
    passfile: parameters.passfile,
  };
}
