// Opens one connection to a Postgres server, and sets its session up.
import postgres from "postgres";
import { Outage, outageOf } from "./outage.ts";
import { type Route, type Routes, routesOf } from "./routes.ts";
import { CLIENT_OPTIONS, NO_TIME_LIMITS, SESSION_SETTINGS } from "./session.ts";

const SETTINGS = {
  ...SESSION_SETTINGS,
  ...NO_TIME_LIMITS,
  idle_session_timeout: "0",
  transaction_timeout: "0",
  default_transaction_isolation: "read committed",
};

/**
 * By statement, since a pooler refuses or drops them as start-up parameters. The first frees the second from any limit,
 * and the second skips those that this version of Postgres lacks.
 */
const SETTING_UP = `set statement_timeout = 0;
  select current_setting('transaction_read_only') = 'on' as "isReadOnly", pg_backend_pid() as pid,
    coalesce(current_schema(), '') as schema, count(set_config(key, value, false))
  from json_each_text('${JSON.stringify(SETTINGS)}') where current_setting(key, true) is not null`;

type Rows = postgres.RowList<postgres.Row[]>;

export interface Connection {
  /** It has this one connection, and refuses all statements once that is lost. */
  client: postgres.Sql;
  isReadOnly: boolean;
  /** A pooler stands between this process and Postgres. */
  isPooled: boolean;
  /** The one that holds the tables. */
  schema: string;
}

export interface ConnectionEvents {
  onClose?(): void;
  onNotify?(channel: string, payload: string): void;
}

/** A pooler lets a client in at once, and then holds its first statement until Postgres has a connection for it. */
function setUp(client: postgres.Sql, timeoutS: number): Promise<Rows> {
  return new Promise((resolve, reject) => {
    const message = `${client.options.host} gave no answer in ${timeoutS} s. If it is a pooler, its pool may be full`;
    const giveUp = () => reject(Object.assign(new Error(message), { code: "CONNECT_TIMEOUT" }));
    const timer = timeoutS > 0 ? setTimeout(giveUp, timeoutS * 1000) : undefined;
    client
      .unsafe(SETTING_UP)
      .then((results) => resolve(results[1] as Rows), reject)
      .finally(() => clearTimeout(timer));
  });
}

async function openRoute(route: Route, { passfile, needsWritable }: Routes, name: string, events: ConnectionEvents) {
  let isOpen = false;
  const client = postgres({
    ...route,
    ...CLIENT_OPTIONS,
    connection: { ...route.connection, application_name: name },
    max: 1,
    max_lifetime: null,
    idle_timeout: null,
    backoff: (retries) => Math.min(retries / 10, 0.5),
    onnotify: events.onNotify,
    onclose() {
      // postgres.js would open another, without the settings.
      client.end({ timeout: 0 });
      if (isOpen) events.onClose?.();
    },
  });
  // postgres.js takes the file only from the environment, and reads it as it connects.
  if (passfile) Object.assign(client.options, { passfile });
  try {
    const rows = await setUp(client, route.connect_timeout);
    const { isReadOnly, pid, schema } = rows[0] as postgres.Row;
    if (isReadOnly && needsWritable) throw new Outage("readOnly", route.host);
    isOpen = true;
    return { client, isReadOnly, isPooled: pid !== rows.state.pid, schema };
  } catch (error) {
    await client.end({ timeout: 0 });
    throw error;
  }
}

/** One error that says why each route failed. */
function together(errors: NodeJS.ErrnoException[]): Error {
  const telling = errors.filter(({ code }) => code !== "SSL_NOT_SUPPORTED");
  const messages = new Set((telling.length > 0 ? telling : errors).map(({ message, code }) => message || code));
  return Object.assign(new Error([...messages].join("; ")), { code: errors.at(-1)?.code ?? "CONNECTION_FAILED" });
}

/** `name` is what Postgres lists the connection as. */
export async function openConnection(url: string, name: string, events: ConnectionEvents = {}): Promise<Connection> {
  const routes = routesOf(url);
  const errors: Error[] = [];
  for (const host of routes.hosts) {
    for (const route of host) {
      try {
        return await openRoute(route, routes, name, events);
      } catch (error) {
        errors.push(error as Error);
        // A host that is down or read-only is so with and without TLS.
        if (outageOf(error)) break;
      }
    }
  }
  throw together(errors);
}
