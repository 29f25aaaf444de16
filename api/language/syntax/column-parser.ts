import { type ParserMethod, tokenMatcher } from "chevrotain";
import {
  Comma,
  DollarQuoted,
  Equal,
  Identifier,
  LeftBracket,
  LeftParen,
  Minus,
  NumberLiteral,
  RightBracket,
  RightParen,
} from "../lexer.ts";
import { alternatives, didYouMean, Mistake } from "../mistakes.ts";
import {
  type ClauseTable,
  COLUMN_CLAUSES,
  collectClauses,
  OUTPUT_CLAUSES,
  SCRIPT_CLAUSES,
  VARIABLE_OPTIONS,
  type WrittenClause,
} from "./clauses.ts";
import { keyword } from "./keywords.ts";
import { endOf } from "./messages.ts";
import { columnsOfScript, scriptOf } from "./scripts.ts";
import { SourceParser } from "./source-parser.ts";
import type {
  Arguments,
  Choice,
  Clauses,
  ColumnSyntax,
  Literal,
  OutputSyntax,
  ScriptSyntax,
  VariableSyntax,
  Word,
} from "./tree.ts";

/** The grammar of a column's definition, and of a script's. */
export abstract class ColumnParser extends SourceParser {
  /** The text being parsed. */
  protected sql = "";

  protected column = this.RULE("column", (): ColumnSyntax => {
    const name = this.SUBRULE(this.name);
    const type = this.SUBRULE(this.type);
    const clauses = this.clauses(COLUMN_CLAUSES, "column");
    return this.ACTION(() => ({ name, type, clauses, text: this.sql.slice(name.offset, endOf(this.LA(0))) }));
  });

  protected script = this.RULE("script", (): ScriptSyntax => {
    const { startOffset } = this.CONSUME(keyword("SCRIPT"));
    const name = this.SUBRULE(this.name);
    const clauses = this.clauses(SCRIPT_CLAUSES, "script");
    return this.ACTION(() => scriptOf(name, clauses, this.sql.slice(startOffset, endOf(this.LA(0)))));
  });

  /** A column may be called `script`, so only the third word tells. */
  private isAtScript = () => ["LANGUAGE", "OUTPUTS", "SERIES"].some((word) => this.LA(3).tokenType === keyword(word));

  protected columnsOrScript = this.RULE("columnsOrScript", (): ColumnSyntax[] =>
    this.OR({
      IGNORE_AMBIGUITIES: true,
      DEF: [
        {
          GATE: this.isAtScript,
          ALT: () => {
            const script = this.SUBRULE(this.script);
            return this.ACTION(() => columnsOfScript(script));
          },
        },
        { ALT: () => [this.SUBRULE(this.column)] },
      ],
    }),
  );

  private outputs = this.RULE("outputs", (): OutputSyntax[] => this.list(this.output));

  private output = this.RULE(
    "output",
    (): OutputSyntax => ({
      name: this.SUBRULE(this.name),
      type: this.SUBRULE(this.type),
      clauses: this.clauses(OUTPUT_CLAUSES, "script's output"),
    }),
  );

  private code = this.RULE("code", (): Word => {
    const { image, startOffset } = this.CONSUME(DollarQuoted);
    return { text: image.slice(2, -2), offset: startOffset + 2 };
  });

  private type = this.RULE("type", (): Word => {
    const { text, offset } = this.SUBRULE(this.name);
    const brackets = this.OPTION(() => this.CONSUME(LeftBracket).image + this.CONSUME(RightBracket).image);
    return { text: text + (brackets ?? ""), offset };
  });

  protected literal = this.RULE(
    "literal",
    (): Literal =>
      this.OR<Literal>([
        {
          ALT: () => {
            const sign = this.OPTION(() => this.CONSUME(Minus));
            const digits = this.CONSUME(NumberLiteral);
            return { kind: "number", text: (sign ? "-" : "") + digits.image, offset: (sign ?? digits).startOffset };
          },
        },
        { ALT: () => ({ ...this.SUBRULE(this.text), kind: "text" }) },
        { ALT: () => ({ ...this.SUBRULE(this.name), kind: "name" }) },
      ]),
  );

  private literals = this.RULE("literals", (): Literal[] => this.list(this.literal));

  private choices = this.RULE("choices", (): Choice[] => this.list(this.choice));

  private choice = this.RULE("choice", (): Choice => {
    const value = this.SUBRULE(this.literal);
    const name = this.OPTION(() => {
      this.CONSUME(Equal);
      return this.SUBRULE(this.text);
    });
    return { value, name };
  });

  private span = this.RULE("span", (): Arguments["span"] => {
    const from = this.SUBRULE(this.text);
    this.CONSUME(keyword("TO"));
    return { from, to: this.SUBRULE2(this.text) };
  });

  private rate = this.RULE("rate", (): Arguments["rate"] => {
    const amount = this.SUBRULE(this.literal);
    this.CONSUME(keyword("PER"));
    return { amount, per: this.SUBRULE(this.text) };
  });

  private variables = this.RULE("variables", (): VariableSyntax[] => this.list(this.variable));

  private variable = this.RULE(
    "variable",
    (): VariableSyntax => ({
      name: this.SUBRULE(this.name),
      source: this.SUBRULE(this.source),
      options: this.clauses(VARIABLE_OPTIONS, "variable"),
    }),
  );

  /** `(item, ...)` */
  protected list<Item>(item: ParserMethod<[], Item>): Item[] {
    const items: Item[] = [];
    this.CONSUME(LeftParen);
    this.MANY_SEP({ SEP: Comma, DEF: () => items.push(this.SUBRULE(item)) });
    this.CONSUME(RightParen);
    return items;
  }

  protected clauses<Table extends ClauseTable>(table: Table, owner: string): Clauses<Table> {
    const written: WrittenClause[] = [];
    const choices = Object.entries(table).map(([first, clause], position) => ({
      ALT: () => {
        // Chevrotain tells a rule's steps apart by index, and the numbered methods use up those below 10.
        const index = 10 + position;
        const offset = this.consume(index, keyword(first)).startOffset;
        if (clause.second) this.consume(index, keyword(clause.second));
        const value = clause.argument === "none" ? undefined : this.subrule<[], unknown>(index, this[clause.argument]);
        written.push({ keyword: first, clause, offset, value });
      },
    }));
    this.MANY(() => this.OR(choices));
    return this.ACTION(() => {
      const next = this.LA(1);
      if (tokenMatcher(next, Identifier)) {
        const known = Object.keys(table);
        const separator = owner === "cycle" || owner === "time filter" ? "`;`" : `a comma before the next ${owner}`;
        const fix = didYouMean(next.image, known) || `; write ${alternatives(known)}, or ${separator}`;
        throw new Mistake(`a ${owner} has no clause \`${next.image}\`${fix}`, next.startOffset);
      }
      return collectClauses(written) as Clauses<Table>;
    });
  }
}
