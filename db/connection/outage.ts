// Errors that are nobody's mistake, and pass: the same request will work later.

const MESSAGES = {
  lost: "The database cannot be reached. Try again; a write that was under way is stored whole or not at all.",
  full: "The database's disk is full. Make room, and try again.",
  readOnly: "The database is read-only, as during a failover. Nothing was stored. Try again.",
};

export class Outage extends Error {
  override name = "Outage";

  constructor(
    readonly kind: keyof typeof MESSAGES,
    cause: unknown,
  ) {
    super(MESSAGES[kind], { cause });
  }
}

const DISK_FULL = "53100";
const READ_ONLY = "25006";
const PROTOCOL_VIOLATION = "08P01";

/**
 * From Postgres (a connection's failure, a shutdown, a cancelled statement, too many connections), from postgres.js, and
 * from the system.
 */
const LOST = [
  /^(08(?!P01)...|57P0.|57014|53300)$/,
  /^(CONNECTION_(CLOSED|DESTROYED|ENDED)|CONNECT_TIMEOUT)$/,
  /^E(CONN(REFUSED|RESET|ABORTED)|PIPE|TIMEDOUT|(HOST|NET)UNREACH|NOTFOUND|AI_AGAIN)$/,
];

/** Null unless the error, which came from using the database, is one or was caused by one. */
export function outageOf(error: unknown): Outage | null {
  if (error instanceof Outage) return error;
  if (!(error instanceof Error)) return null;
  const code = "code" in error ? String(error.code) : "";
  if (code === DISK_FULL) return new Outage("full", error);
  if (code === READ_ONLY) return new Outage("readOnly", error);
  // pgbouncer gives this one code to all its troubles. Postgres's own errors name the routine that raised them.
  if (code === PROTOCOL_VIOLATION && !("routine" in error)) return new Outage("lost", error);
  return outageOf(error.cause) ?? (LOST.some((codes) => codes.test(code)) ? new Outage("lost", error) : null);
}

export function throwAsOutage(error: unknown): never {
  throw outageOf(error) ?? error;
}
