import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { isAbsolute } from "node:path";
import { splitUrl } from "../db/connection/url.ts";
import { Refusal } from "./errors.ts";
import { MAX_BACKLOG, MAX_DERIVATION_INTVLS, MAX_USUAL_WORKERS } from "./limits.ts";

export const DEFAULT_PORT = 4000;
export const DEFAULT_DATA_FOLDER = "headrace-data";
export const DEFAULT_URL = `http://127.0.0.1:${DEFAULT_PORT}/graphql`;
export const DEFAULT_WORKERS = Math.min(availableParallelism(), MAX_USUAL_WORKERS);

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];

export interface Settings {
  /** Null for the embedded database. */
  databaseUrl: string | null;
  maxIntervals: number;
  maxBacklog: number;
  workers: number;
  logLevel: string;
  /** Null while Python scripts are off. */
  python: string | null;
  allowedHosts: string[];
  allowedOrigins: string[];
}

function countIn(environment: NodeJS.ProcessEnv, name: string, usual: number): number {
  const text = environment[name] || String(usual);
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new Refusal("BAD_VALUE", `${name} is "${text}". Give a whole number above 0, such as ${usual}.`);
}

function workersIn({ HEADRACE_WORKERS: text }: NodeJS.ProcessEnv): number {
  if (!text) return DEFAULT_WORKERS;
  if (/^\d{1,2}$/.test(text)) return Number(text);
  throw new Refusal(
    "BAD_VALUE",
    `HEADRACE_WORKERS is "${text}". Give a whole number from 0 to 99, such as ${DEFAULT_WORKERS}.`,
  );
}

const listIn = (text = "") => text.split(/[\s,]+/).filter(Boolean);

/** A variable that is empty counts as not set. */
export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const databaseUrl = environment.DATABASE_URL || null;
  if (databaseUrl) splitUrl(databaseUrl, "DATABASE_URL");
  const maxIntervals = countIn(environment, "MAX_DERIVATION_INTVLS", MAX_DERIVATION_INTVLS);
  const maxBacklog = countIn(environment, "MAX_BACKLOG", MAX_BACKLOG);
  const logLevel = environment.LOG_LEVEL?.toLowerCase() || "warn";
  if (!LOG_LEVELS.includes(logLevel)) {
    throw new Refusal("BAD_VALUE", `LOG_LEVEL is "${logLevel}". Give one of ${LOG_LEVELS.join(", ")}.`);
  }
  const python = environment.HEADRACE_PYTHON || null;
  if (python && !(isAbsolute(python) && existsSync(python))) {
    const fix = "Give the full path of an interpreter, as `python3 -c 'import sys; print(sys.executable)'` prints it.";
    throw new Refusal("BAD_VALUE", `HEADRACE_PYTHON is "${python}". ${fix}`);
  }
  const [allowedHosts, allowedOrigins] = [listIn(environment.HEADRACE_HOSTS), listIn(environment.HEADRACE_ORIGINS)];
  return {
    databaseUrl,
    maxIntervals,
    maxBacklog,
    workers: workersIn(environment),
    logLevel,
    python,
    allowedHosts,
    allowedOrigins,
  };
}
