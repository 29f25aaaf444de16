// A Postgres URL, read as libpq reads it. postgres.js would send most of libpq's parameters to the server as settings.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { UnusableDatabase } from "./unusable.ts";

/** libpq's parameters, each with the variable of the environment that stands in for it. */
const VARIABLES = {
  host: "PGHOST",
  hostaddr: "PGHOSTADDR",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  passfile: "PGPASSFILE",
  service: "PGSERVICE",
  options: "PGOPTIONS",
  connect_timeout: "PGCONNECT_TIMEOUT",
  keepalives: null,
  keepalives_idle: null,
  target_session_attrs: "PGTARGETSESSIONATTRS",
  load_balance_hosts: "PGLOADBALANCEHOSTS",
  channel_binding: "PGCHANNELBINDING",
  require_auth: "PGREQUIREAUTH",
  requirepeer: "PGREQUIREPEER",
  gssencmode: "PGGSSENCMODE",
  sslmode: "PGSSLMODE",
  sslnegotiation: "PGSSLNEGOTIATION",
  sslrootcert: "PGSSLROOTCERT",
  sslcrl: "PGSSLCRL",
  sslcrldir: "PGSSLCRLDIR",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslpassword: null,
  sslcertmode: "PGSSLCERTMODE",
  sslsni: "PGSSLSNI",
  ssl_min_protocol_version: "PGSSLMINPROTOCOLVERSION",
  ssl_max_protocol_version: "PGSSLMAXPROTOCOLVERSION",
};

/** Those of libpq that Headrace must choose itself, or that Node has no means to set. None of them guards anything. */
const IGNORED = new Set([
  ...["application_name", "fallback_application_name", "client_encoding"],
  ...["keepalives_interval", "keepalives_count", "tcp_user_timeout"],
  ...["krbsrvname", "gsslib", "gssdelegation", "sslcompression", "sslkeylogfile"],
  ...["min_protocol_version", "max_protocol_version"],
]);

/** Older ways to say `sslmode`. */
const SSL_MODES: Record<string, string> = {
  "ssl=true": "require",
  "ssl=false": "disable",
  "requiressl=1": "require",
  "requiressl=0": "prefer",
};

export type Parameters = { [Name in keyof typeof VARIABLES]?: string };

type Pair = [name: string, value: string];

const PARTS = /^postgres(?:ql)?:\/\/(?:([^/?:]*)(?::([^/?]*))?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;

/** The start of such a password would be taken for the host, looked up, and quoted in the error. */
const PASSWORD_CUT_SHORT = /^\w+:\/\/[^/?@]*:[^/?@]*(\/[^?]*|\?[^=]*)@/;

/** `subject` is what the caller calls the URL, which is never quoted, as it may hold a password. */
export function splitUrl(url: string, subject = "storage.url") {
  const parts = PARTS.exec(url);
  if (!parts) throw new UnusableDatabase(`${subject} must look like postgres://user:password@host:5432/database.`);
  if (PASSWORD_CUT_SHORT.test(url)) {
    throw new UnusableDatabase(`The password in ${subject} has a / or a ?. Write them as %2F and %3F.`);
  }
  const [, user = "", password = "", hosts = "", dbname = "", query = ""] = parts;
  return { user, password, hosts, dbname, query };
}

/** A `%` that begins no escape, as in a password, stands for itself. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function pairOf(text: string): Pair {
  const [name = "", ...value] = text.split("=");
  return [name, value.join("=")];
}

function pairInQuery(text: string): Pair {
  const mode = SSL_MODES[text];
  if (mode) return ["sslmode", mode];
  const [name, value] = pairOf(text);
  // To libpq a plus is a plus. But `URLSearchParams` writes a space as one, and `options` is full of spaces.
  return [name === "ssl" ? "sslmode" : decode(name), decode(name === "options" ? value.replaceAll("+", " ") : value)];
}

function pairsInUrl(url: string): Pair[] {
  const { hosts, query, ...named } = splitUrl(url);
  const places = hosts.split(",").map((place) => /^(?:\[(.*)\]|([^:]*))(?::(.*))?$/s.exec(place) ?? []);
  const host = places.map(([, ipv6, name]) => ipv6 ?? name).join();
  const port = places.map(([, , , port]) => port).join();
  const fixed = Object.entries({ ...named, host, port }).map(([name, value]): Pair => [name, decode(value)]);
  return [...fixed, ...query.split("&").map(pairInQuery)].filter(([, value]) => value !== "");
}

function pairsOfService(service: string, { PGSERVICEFILE, PGSYSCONFDIR }: NodeJS.ProcessEnv): Pair[] {
  const files = [PGSERVICEFILE || join(homedir(), ".pg_service.conf")];
  if (PGSYSCONFDIR) files.push(join(PGSYSCONFDIR, "pg_service.conf"));
  for (const file of files.filter(existsSync)) {
    const sections = `\n${readFileSync(file, "utf8")}`.split(/\n\s*\[/);
    const lines = sections.find((section) => section.startsWith(`${service}]`))?.split("\n");
    if (lines) return lines.flatMap((line) => (/^\s*\w+=/.test(line) ? [pairOf(line.trim())] : []));
  }
  throw new UnusableDatabase(`The service "${service}" is not in ${files.join(" or ")}. Define it, or name a host.`);
}

/** The URL comes before its service, and that before the environment. What libpq does not know is a server's setting. */
export function readUrl(url: string, environment: NodeJS.ProcessEnv) {
  const inUrl = pairsInUrl(url);
  const inEnvironment = Object.entries(VARIABLES).flatMap(([name, variable]): Pair[] => {
    const value = variable && environment[variable];
    return value ? [[name, value]] : [];
  });
  const service = new Map([...inEnvironment, ...inUrl]).get("service");
  const pairs = [...inEnvironment, ...(service ? pairsOfService(service, environment) : []), ...inUrl];
  const parameters: Parameters = Object.fromEntries(pairs.filter(([name]) => name in VARIABLES));
  // libpq would go on without TLS when that root had not signed the server's certificate.
  if (inUrl.some(([name, value]) => name === "sslrootcert" && value !== "system")) parameters.sslmode ??= "require";
  const settings = Object.fromEntries(pairs.filter(([name]) => !(name in VARIABLES) && !IGNORED.has(name)));
  return { parameters, settings };
}

export function refuseParameter(parameters: Parameters, name: keyof Parameters, fix: string): never {
  throw new UnusableDatabase(`The database's ${name} is "${parameters[name]}". ${fix}`);
}

/** The first choice is the default. */
export function choiceOf<Choice extends string>(
  parameters: Parameters,
  name: keyof Parameters,
  ...choices: [Choice, ...Choice[]]
): Choice {
  const chosen = choices.find((choice) => choice === (parameters[name] ?? choices[0]));
  return chosen ?? refuseParameter(parameters, name, `Headrace takes ${choices.join(", ")}.`);
}
