import { UNITS, WEEKDAYS } from "./check/calendar.ts";
import { ROLLUPS } from "./check/rollups.ts";
import { FANS, VALUE_TYPES } from "./check/words.ts";
import { KEYWORDS } from "./syntax/keywords.ts";

/** The grammar's keywords, and the words that name one of a fixed set. */
export const DDL_WORDS: readonly string[] = [
  ...new Set([...KEYWORDS.keys(), ...VALUE_TYPES, ...Object.keys(ROLLUPS), ...FANS, ...UNITS, ...WEEKDAYS]),
].sort();
