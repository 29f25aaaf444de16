import { destination, type Logger, pino } from "pino";
import { withoutKeys } from "../keys/redact.ts";

/** JSON lines on standard error. A key sent as data by mistake could be quoted by a failure, so each line is cleaned. */
export const createLog = (level = "warn"): Logger =>
  pino({ level, hooks: { streamWrite: withoutKeys } }, destination(2));
