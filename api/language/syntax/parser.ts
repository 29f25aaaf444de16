import type { IToken } from "chevrotain";
import { Equal, Semicolon } from "../lexer.ts";
import { CYCLE_CLAUSES, FILTER_CLAUSES } from "./clauses.ts";
import { ColumnParser } from "./column-parser.ts";
import { keyword, tokenizeDdl } from "./keywords.ts";
import { syntaxMistake } from "./messages.ts";
import type { Action, Change, Setting, Statement, Word } from "./tree.ts";

/** The grammar of statements. */
class DdlParser extends ColumnParser {
  constructor() {
    super();
    this.performSelfAnalysis();
  }

  parse(sql: string, tokens: IToken[]): Statement {
    this.sql = sql;
    this.input = tokens;
    const statement = this.statement();
    const [error] = this.errors;
    if (error) throw syntaxMistake(error, tokens);
    return statement;
  }

  private statement = this.RULE("statement", (): Statement => {
    const offset = this.ACTION(() => this.LA(1).startOffset);
    const action = this.OR<Action>([
      { ALT: () => this.SUBRULE(this.create) },
      { ALT: () => this.SUBRULE(this.alter) },
      { ALT: () => this.SUBRULE(this.drop) },
    ]);
    return { ...action, offset };
  });

  private create = this.RULE("create", (): Action => {
    this.CONSUME(keyword("CREATE"));
    return this.OR<Action>([
      { ALT: () => this.SUBRULE(this.createTable) },
      { ALT: () => this.SUBRULE(this.createCycle) },
      { ALT: () => this.SUBRULE(this.createFilter) },
    ]);
  });

  private createTable = this.RULE("createTable", (): Action => {
    const table = this.SUBRULE(this.tableName);
    const columns = this.list(this.columnsOrScript).flat();
    const settings = this.OPTION(() => {
      this.CONSUME(keyword("WITH"));
      return this.SUBRULE(this.settings);
    });
    return { kind: "createTable", table, columns, settings: settings ?? [] };
  });

  private createCycle = this.RULE("createCycle", (): Action => {
    const name = this.SUBRULE(this.cycleName);
    this.CONSUME(keyword("EVERY"));
    const count = this.SUBRULE(this.literal);
    const unit = this.SUBRULE(this.name);
    return { kind: "createCycle", name, count, unit, clauses: this.clauses(CYCLE_CLAUSES, "cycle") };
  });

  private createFilter = this.RULE("createFilter", (): Action => {
    const name = this.SUBRULE(this.filterName);
    return { kind: "createFilter", name, clauses: this.clauses(FILTER_CLAUSES, "time filter") };
  });

  private alter = this.RULE("alter", (): Action => {
    this.CONSUME(keyword("ALTER"));
    return { table: this.SUBRULE(this.tableName), ...this.SUBRULE(this.change) };
  });

  private drop = this.RULE("drop", (): Action => {
    this.CONSUME(keyword("DROP"));
    return this.OR<Action>([
      { ALT: () => ({ kind: "dropTable", table: this.SUBRULE(this.tableName) }) },
      { ALT: () => ({ kind: "dropCycle", name: this.SUBRULE(this.cycleName) }) },
      { ALT: () => ({ kind: "dropFilter", name: this.SUBRULE(this.filterName) }) },
    ]);
  });

  private change = this.RULE(
    "change",
    (): Change =>
      this.OR<Change>([
        { ALT: () => this.SUBRULE(this.definition) },
        { ALT: () => this.SUBRULE(this.removal) },
        {
          ALT: () => {
            this.CONSUME(keyword("SET"));
            return { kind: "set", settings: this.SUBRULE(this.settings) };
          },
        },
      ]),
  );

  private definition = this.RULE("definition", (): Change => {
    const isNew = this.OR([
      { ALT: () => Boolean(this.CONSUME(keyword("ADD"))) },
      { ALT: () => !this.CONSUME(keyword("ALTER")) },
    ]);
    return this.OR2<Change>([
      {
        ALT: () => {
          this.CONSUME(keyword("COLUMN"));
          return { kind: isNew ? "addColumn" : "alterColumn", column: this.SUBRULE(this.column) };
        },
      },
      { ALT: () => ({ kind: isNew ? "addScript" : "alterScript", script: this.SUBRULE(this.script) }) },
    ]);
  });

  private removal = this.RULE("removal", (): Change => {
    this.CONSUME(keyword("DROP"));
    const isColumn = this.OR([
      { ALT: () => Boolean(this.CONSUME(keyword("COLUMN"))) },
      { ALT: () => !this.CONSUME(keyword("SCRIPT")) },
    ]);
    return { kind: isColumn ? "dropColumn" : "dropScript", name: this.SUBRULE(this.name) };
  });

  private settings = this.RULE("settings", (): Setting[] => this.list(this.setting));

  private setting = this.RULE("setting", (): Setting => {
    const name = this.SUBRULE(this.name);
    this.CONSUME(Equal);
    return { name, value: this.SUBRULE(this.literal) };
  });

  private tableName = this.RULE("tableName", (): Word => {
    this.CONSUME(keyword("TABLE"));
    return this.SUBRULE(this.name);
  });

  private cycleName = this.RULE("cycleName", (): Word => {
    this.CONSUME(keyword("CYCLE"));
    return this.SUBRULE(this.text);
  });

  private filterName = this.RULE("filterName", (): Word => {
    this.CONSUME(keyword("TIME"));
    this.CONSUME(keyword("FILTER"));
    return this.SUBRULE(this.text);
  });
}

const parser = new DdlParser();

/** Throws a `Mistake` at the first syntax error. */
export function parseDdl(sql: string): Statement[] {
  const statements: IToken[][] = [[]];
  for (const token of tokenizeDdl(sql)) {
    if (token.tokenType === Semicolon) statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements.filter((tokens) => tokens.length > 0).map((tokens) => parser.parse(sql, tokens));
}
