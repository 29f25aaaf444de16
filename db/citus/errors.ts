// Citus reports a lost worker, and whatever a worker answers to a COPY, as an internal or I/O error. The engine would
// take that for a stream's own fault, where it should wait or start again.
import postgres from "postgres";

const VAGUE_CODES = new Set(["XX000", "58030"]);

/** The functions of Citus that pass on a worker's failure. */
const RELAYS = new Set(["ReportResultError", "ReportCopyError", "SendCopyDataToPlacement", "EndRemoteCopy"]);

const CODES_BY_MESSAGE = [
  [/^duplicate key/, "23505"],
  [/^deadlock detected/, "40P01"],
  [/ violates /, "23000"],
  [/No space left on device/, "53100"],
] as const;

const CONNECTION_FAILURE = "08006";

/** Throws the error with the code that one Postgres would have given it. */
export function throwWithTrueCode(error: unknown): never {
  if (error instanceof postgres.PostgresError && VAGUE_CODES.has(error.code) && RELAYS.has(error.routine)) {
    error.code = CODES_BY_MESSAGE.find(([message]) => message.test(error.message))?.[1] ?? CONNECTION_FAILURE;
  }
  throw error;
}
