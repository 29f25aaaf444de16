import type { IToken } from "chevrotain";
import { Equal, Semicolon } from "../lexer.ts";
import { ColumnParser } from "./column-parser.ts";
import { keyword, tokenizeDdl } from "./keywords.ts";
import { syntaxMistake } from "./messages.ts";
import type { Change, Setting, Statement } from "./tree.ts";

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

  private statement = this.RULE(
    "statement",
    (): Statement =>
      this.OR([
        { ALT: () => this.SUBRULE(this.create) },
        { ALT: () => this.SUBRULE(this.alter) },
        { ALT: () => this.SUBRULE(this.drop) },
      ]),
  );

  private create = this.RULE("create", (): Statement => {
    const head = this.head("CREATE");
    const columns = this.list(this.column);
    const settings = this.OPTION(() => {
      this.CONSUME(keyword("WITH"));
      return this.SUBRULE(this.settings);
    });
    return { ...head, kind: "createTable", columns, settings: settings ?? [] };
  });

  private alter = this.RULE("alter", (): Statement => ({ ...this.head("ALTER"), ...this.SUBRULE(this.change) }));

  private drop = this.RULE("drop", (): Statement => ({ ...this.head("DROP"), kind: "dropTable" }));

  private change = this.RULE(
    "change",
    (): Change =>
      this.OR<Change>([
        {
          ALT: () => {
            this.CONSUME(keyword("ADD"));
            this.CONSUME(keyword("COLUMN"));
            return { kind: "addColumn", column: this.SUBRULE(this.column) };
          },
        },
        {
          ALT: () => {
            this.CONSUME(keyword("ALTER"));
            this.CONSUME2(keyword("COLUMN"));
            return { kind: "alterColumn", column: this.SUBRULE2(this.column) };
          },
        },
        {
          ALT: () => {
            this.CONSUME(keyword("DROP"));
            this.CONSUME3(keyword("COLUMN"));
            return { kind: "dropColumn", name: this.SUBRULE(this.name) };
          },
        },
        {
          ALT: () => {
            this.CONSUME(keyword("SET"));
            return { kind: "set", settings: this.SUBRULE(this.settings) };
          },
        },
      ]),
  );

  private settings = this.RULE("settings", (): Setting[] => this.list(this.setting));

  private setting = this.RULE("setting", (): Setting => {
    const name = this.SUBRULE(this.name);
    this.CONSUME(Equal);
    return { name, value: this.SUBRULE(this.text) };
  });

  /** `<verb> TABLE name` */
  private head(verb: string): Pick<Statement, "offset" | "table"> {
    const offset = this.CONSUME(keyword(verb)).startOffset;
    this.CONSUME(keyword("TABLE"));
    return { offset, table: this.SUBRULE(this.name) };
  }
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
