// The clauses that may come in any order. The grammar, its keywords and the syntax tree's types are made from these.
import { Mistake } from "../mistakes.ts";

export interface Clause {
  /** A second keyword, between the first and the argument. */
  second?: string;
  argument:
    | "none"
    | "name"
    | "text"
    | "literal"
    | "literals"
    | "choices"
    | "span"
    | "rate"
    | "variables"
    | "outputs"
    | "code";
  /** Clauses of one group exclude each other. */
  group?: string;
  /** The clause without which this one means nothing. */
  needs?: string;
}

export type ClauseTable = Record<string, Clause>;

const KINDS = {
  REGULAR: { argument: "none", group: "kind" },
  INTERVAL: { second: "BASE_CYCLE", argument: "text", group: "kind" },
  POINT: { argument: "none", group: "kind" },
} as const satisfies ClauseTable;

/** Those of a column that a script's output takes too. */
export const OUTPUT_CLAUSES = {
  ...KINDS,
  ROLLUP: { argument: "name" },
  PER: { argument: "text", needs: "ROLLUP" },
  UNIT: { argument: "text" },
  MIN: { argument: "literal" },
  MAX: { argument: "literal" },
  VALUES: { argument: "choices" },
  COUNTER: { argument: "none" },
  WRAPS: { argument: "literal", group: "falls", needs: "COUNTER" },
  RESTARTS: { argument: "none", group: "falls", needs: "COUNTER" },
  MAX_RATE: { argument: "rate", needs: "COUNTER" },
} as const satisfies ClauseTable;

export const COLUMN_CLAUSES = {
  ...OUTPUT_CLAUSES,
  SNAP: { argument: "none", group: "origin", needs: "INTERVAL" },
  REFERENCES: { argument: "name" },
  OPTIONAL: { argument: "none", needs: "REFERENCES" },
  DERIVED: { argument: "none", group: "origin" },
  AS: { argument: "text", needs: "DERIVED" },
  DEPENDS: { second: "ON", argument: "variables", needs: "DERIVED" },
  ALLOW_NULLS: { argument: "none", needs: "DERIVED" },
  ALL_ARRIVE: { argument: "none", group: "arrival", needs: "DERIVED" },
  ANY_ARRIVE: { argument: "none", group: "arrival", needs: "DERIVED" },
  UNTIL: { second: "NOW", argument: "none", needs: "DERIVED" },
  EFFECTIVE: { argument: "text", needs: "DERIVED" },
  SCHEDULE: { argument: "text", needs: "DERIVED" },
} as const satisfies ClauseTable;

export const SCRIPT_CLAUSES = {
  LANGUAGE: { argument: "name" },
  SERIES: { argument: "none" },
  PAGE: { argument: "text", needs: "SERIES" },
  LOOK_BACK: { argument: "text", needs: "SERIES" },
  LOOK_AHEAD: { argument: "text", needs: "SERIES" },
  FRAMES: { argument: "none", needs: "SERIES" },
  OUTPUTS: { argument: "outputs" },
  DEPENDS: { second: "ON", argument: "variables" },
  AS: { argument: "code" },
  ...KINDS,
  ALLOW_NULLS: { argument: "none" },
  ALL_ARRIVE: { argument: "none", group: "arrival" },
  ANY_ARRIVE: { argument: "none", group: "arrival" },
  UNTIL: { second: "NOW", argument: "none" },
  EFFECTIVE: { argument: "text" },
  SCHEDULE: { argument: "text" },
} as const satisfies ClauseTable;

export const VARIABLE_OPTIONS = {
  CYCLE: { argument: "text" },
  FUNCTION: { argument: "name" },
  PER: { argument: "text", needs: "FUNCTION" },
  FAN: { argument: "name" },
  REQUIRE_ALL: { argument: "none", needs: "FAN" },
  FILL_FORWARD: { argument: "none", group: "fill" },
  NO_FILL_FORWARD: { argument: "none", group: "fill" },
  MAX_AGE: { argument: "text" },
  SPREAD: { argument: "none", group: "spread" },
  NO_SPREAD: { argument: "none", group: "spread" },
  OFFSET: { argument: "literal" },
  TIME_FILTER: { argument: "text" },
  DEFAULT: { argument: "literal" },
} as const satisfies ClauseTable;

export const CYCLE_CLAUSES = {
  ANCHOR: { argument: "text" },
  TIMEZONE_ID: { argument: "text" },
} as const satisfies ClauseTable;

export const FILTER_CLAUSES = {
  DAYS: { argument: "literals" },
  HOURS: { argument: "span" },
  MONTHS: { argument: "literals" },
  EXCEPT: { second: "DATES", argument: "literals" },
  TIMEZONE_ID: { argument: "text" },
} as const satisfies ClauseTable;

export interface WrittenClause {
  keyword: string;
  clause: Clause;
  offset: number;
  value: unknown;
}

/** Files clauses under their keywords, refusing those that repeat, exclude or lack one another. */
export function collectClauses(written: WrittenClause[]): Record<string, WrittenClause> {
  const groups = new Map<string, string>();
  for (const { keyword, clause, offset } of written) {
    const group = clause.group ?? keyword;
    const earlier = groups.get(group);
    if (earlier === keyword) throw new Mistake(`${keyword} is given twice; keep one`, offset);
    if (earlier) throw new Mistake(`${keyword} cannot go with ${earlier}; keep one`, offset);
    groups.set(group, keyword);
  }
  const collected = Object.fromEntries(written.map((each) => [each.keyword, each]));
  for (const { keyword, clause, offset } of written) {
    if (clause.needs && !collected[clause.needs]) {
      throw new Mistake(`${keyword} needs ${clause.needs}; add that, or remove ${keyword}`, offset);
    }
  }
  return collected;
}
