// Errors that mean that another transaction came first. The work is then simply done again.
import { Conflict } from "./packs.ts";

/** A serialization failure, a deadlock, and a row that another transaction has locked. */
const RACE_CODES = new Set(["40001", "40P01", "55P03"]);
const DUPLICATE_KEY = "23505";

function someCause(error: unknown, test: (error: Error, code: string) => boolean): boolean {
  if (!(error instanceof Error)) return false;
  return test(error, "code" in error ? String(error.code) : "") || someCause(error.cause, test);
}

/** Unlike a conflict or a duplicate key, which damaged data can cause as well. */
export const mustBeRace = (error: unknown): boolean => someCause(error, (_, code) => RACE_CODES.has(code));

export const lostRace = (error: unknown): boolean =>
  mustBeRace(error) || someCause(error, (each, code) => each instanceof Conflict || code === DUPLICATE_KEY);
