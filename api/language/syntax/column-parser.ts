import { type ParserMethod, tokenMatcher } from "chevrotain";
import { Comma, Identifier, LeftParen, RightParen } from "../lexer.ts";
import { alternatives, didYouMean, Mistake } from "../mistakes.ts";
import { type ClauseTable, COLUMN_CLAUSES, collectClauses, VARIABLE_OPTIONS, type WrittenClause } from "./clauses.ts";
import { keyword } from "./keywords.ts";
import { endOf } from "./messages.ts";
import { SourceParser } from "./source-parser.ts";
import type { Clauses, ColumnSyntax, VariableSyntax } from "./tree.ts";

/** The grammar of a column's definition. */
export abstract class ColumnParser extends SourceParser {
  /** The text being parsed. */
  protected sql = "";

  protected column = this.RULE("column", (): ColumnSyntax => {
    const name = this.SUBRULE(this.name);
    const type = this.SUBRULE2(this.name);
    const clauses = this.clauses(COLUMN_CLAUSES, "column");
    return this.ACTION(() => ({ name, type, clauses, text: this.sql.slice(name.offset, endOf(this.LA(0))) }));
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

  private clauses<Table extends ClauseTable>(table: Table, owner: string): Clauses<Table> {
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
        const fix =
          didYouMean(next.image, known) || `; write ${alternatives(known)}, or a comma before the next ${owner}`;
        throw new Mistake(`a ${owner} has no clause \`${next.image}\`${fix}`, next.startOffset);
      }
      return collectClauses(written) as Clauses<Table>;
    });
  }
}
