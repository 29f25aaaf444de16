// DDL as it was written. Every offset points into the text that was parsed.
import type {
  ClauseTable,
  COLUMN_CLAUSES,
  CYCLE_CLAUSES,
  FILTER_CLAUSES,
  OUTPUT_CLAUSES,
  SCRIPT_CLAUSES,
  VARIABLE_OPTIONS,
} from "./clauses.ts";

/** A name, or quoted text without its quotes and escapes. */
export interface Word {
  text: string;
  offset: number;
}

/** A signed number, quoted text, or a bare word such as `true`. */
export interface Literal extends Word {
  kind: "number" | "text" | "name";
}

export type Statement = { offset: number } & Action;

export type Action = ({ table: Word } & (Change | TableChange)) | CalendarChange;

export type CalendarChange =
  | ({ kind: "createCycle" } & CycleSyntax)
  | ({ kind: "createFilter" } & FilterSyntax)
  | { kind: "dropCycle" | "dropFilter"; name: Word };

export interface CycleSyntax {
  name: Word;
  count: Literal;
  unit: Word;
  clauses: Clauses<typeof CYCLE_CLAUSES>;
}

export interface FilterSyntax {
  name: Word;
  clauses: Clauses<typeof FILTER_CLAUSES>;
}

export type TableChange = { kind: "createTable"; columns: ColumnSyntax[]; settings: Setting[] } | { kind: "dropTable" };

/** What follows `ALTER TABLE t`. */
export type Change =
  | { kind: "addColumn" | "alterColumn"; column: ColumnSyntax }
  | { kind: "addScript" | "alterScript"; script: ScriptSyntax }
  | { kind: "dropColumn" | "dropScript"; name: Word }
  | { kind: "set"; settings: Setting[] };

export interface Setting {
  name: Word;
  value: Literal;
}

/** One of `VALUES`: `value [= 'name']`. */
export interface Choice {
  value: Literal;
  name: Word | undefined;
}

export interface ColumnSyntax {
  name: Word;
  type: Word;
  clauses: Clauses<typeof COLUMN_CLAUSES>;
  /** The whole definition: for a script's output, the script's. */
  text: string;
  /** Set for a script's output, whose `clauses` include the script's. */
  script?: ScriptSyntax;
}

export interface OutputSyntax {
  name: Word;
  type: Word;
  clauses: Clauses<typeof OUTPUT_CLAUSES>;
}

export interface ScriptSyntax {
  name: Word;
  language: Word;
  /** Its offset is that of its first character. */
  code: Word;
  outputs: OutputSyntax[];
  clauses: Clauses<typeof SCRIPT_CLAUSES>;
  text: string;
}

export interface VariableSyntax {
  name: Word;
  source: Source;
  options: Clauses<typeof VARIABLE_OPTIONS>;
}

/** What each kind of argument is parsed to. */
export interface Arguments {
  none: undefined;
  name: Word;
  text: Word;
  literal: Literal;
  literals: Literal[];
  choices: Choice[];
  span: { from: Word; to: Word };
  rate: { amount: Literal; per: Word };
  variables: VariableSyntax[];
  outputs: OutputSyntax[];
  code: Word;
}

/** The clauses that were written, by their first keyword. */
export type Clauses<Table extends ClauseTable> = {
  [Keyword in keyof Table]?: { offset: number; value: Arguments[Table[Keyword]["argument"]] };
};

export type Source =
  | { kind: "own"; stream: Word }
  | { kind: "fixed"; table: Word; component: Word; stream: Word }
  | { kind: "all"; table: Word; folder: Word | undefined; stream: Word }
  | { kind: "chain"; first: Segment; rest: Segment[] }
  | { kind: "select"; select: Select };

/** What stands between a chain's dots: `name`, or `name(link)`. */
export interface Segment {
  name: Word;
  link: Word | undefined;
}

/** `SELECT selected[, 'stream'] FROM table WHERE compared = operand` */
export interface Select {
  selected: Word;
  stream: Word | undefined;
  table: Word;
  compared: Word;
  operand: Operand;
}

export type Operand = { kind: "parameter" | "id"; word: Word } | { kind: "select"; select: Select };
