import { EmbeddedActionsParser } from "chevrotain";
import {
  At,
  Comma,
  DDL_TOKENS,
  Dot,
  Equal,
  Identifier,
  LeftBracket,
  LeftParen,
  RightBracket,
  RightParen,
  SingleQuoted,
  Star,
} from "../lexer.ts";
import { KEYWORDS, keyword } from "./keywords.ts";
import { errorMessageProvider } from "./messages.ts";
import type { Operand, Segment, Select, Source, Word } from "./tree.ts";

/** The grammar of a variable's source: `FROM`, `VIA` chains and Resolution SQL. */
export abstract class SourceParser extends EmbeddedActionsParser {
  constructor() {
    super([...DDL_TOKENS, ...KEYWORDS.values()], { maxLookahead: 1, errorMessageProvider });
  }

  protected name = this.RULE("name", (): Word => {
    const { image, startOffset } = this.CONSUME(Identifier);
    return { text: image, offset: startOffset };
  });

  protected text = this.RULE("text", (): Word => {
    const { image, startOffset } = this.CONSUME(SingleQuoted);
    return { text: image.slice(1, -1).replaceAll("''", "'"), offset: startOffset };
  });

  protected source = this.RULE(
    "source",
    (): Source => this.OR([{ ALT: () => this.SUBRULE(this.from) }, { ALT: () => this.SUBRULE(this.via) }]),
  );

  private from = this.RULE("from", (): Source => {
    this.CONSUME(keyword("FROM"));
    const name = this.SUBRULE(this.name);
    const elsewhere = this.OPTION((): Source => {
      this.CONSUME(LeftBracket);
      const components = this.SUBRULE(this.components);
      this.CONSUME(RightBracket);
      this.CONSUME(Dot);
      return { ...components, table: name, stream: this.SUBRULE2(this.name) };
    });
    return elsewhere ?? { kind: "own", stream: name };
  });

  private components = this.RULE("components", () =>
    this.OR<{ kind: "fixed"; component: Word } | { kind: "all"; folder: Word | undefined }>([
      { ALT: () => ({ kind: "fixed", component: this.SUBRULE(this.text) }) },
      {
        ALT: () => {
          this.CONSUME(Star);
          return { kind: "all", folder: undefined };
        },
      },
      {
        ALT: () => {
          this.CONSUME(keyword("FOLDER"));
          return { kind: "all", folder: this.SUBRULE2(this.text) };
        },
      },
    ]),
  );

  private via = this.RULE("via", (): Source => {
    this.CONSUME(keyword("VIA"));
    return this.OR<Source>([
      { ALT: () => this.SUBRULE(this.chain) },
      { ALT: () => ({ kind: "select", select: this.SUBRULE(this.select) }) },
    ]);
  });

  private chain = this.RULE("chain", (): Source => {
    const first = this.SUBRULE(this.segment);
    const rest: Segment[] = [];
    this.MANY(() => {
      this.CONSUME(Dot);
      rest.push(this.SUBRULE2(this.segment));
    });
    return { kind: "chain", first, rest };
  });

  private segment = this.RULE("segment", (): Segment => {
    const name = this.SUBRULE(this.name);
    const link = this.OPTION(() => {
      this.CONSUME(LeftParen);
      const inside = this.SUBRULE2(this.name);
      this.CONSUME(RightParen);
      return inside;
    });
    return { name, link };
  });

  private select = this.RULE("select", (): Select => {
    this.CONSUME(LeftParen);
    this.CONSUME(keyword("SELECT"));
    const selected = this.SUBRULE(this.name);
    const stream = this.OPTION(() => {
      this.CONSUME(Comma);
      return this.SUBRULE(this.text);
    });
    this.CONSUME(keyword("FROM"));
    const table = this.SUBRULE2(this.name);
    this.CONSUME(keyword("WHERE"));
    const compared = this.SUBRULE3(this.name);
    this.OR([{ ALT: () => this.CONSUME(Equal) }, { ALT: () => this.CONSUME(keyword("IN")) }]);
    const operand = this.SUBRULE(this.operand);
    this.CONSUME(RightParen);
    return { selected, stream, table, compared, operand };
  });

  private operand = this.RULE(
    "operand",
    (): Operand =>
      this.OR<Operand>([
        {
          ALT: () => {
            this.CONSUME(At);
            return { kind: "parameter", word: this.SUBRULE(this.name) };
          },
        },
        { ALT: () => ({ kind: "select", select: this.SUBRULE(this.select) }) },
        { ALT: () => ({ kind: "id", word: this.SUBRULE(this.text) }) },
      ]),
  );
}
