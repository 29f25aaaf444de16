import { writeStamp } from "../time/stamps.ts";
import type { ColumnSyntax } from "./syntax/tree.ts";

const isKicker = ({ clauses }: ColumnSyntax): boolean => Boolean(clauses.DERIVED) && !clauses.DEPENDS?.value.length;

/** Writes a kicker's start into its text, so that the stored definition never depends on when it is loaded. */
export function withStart(syntax: ColumnSyntax, now: number, replaced?: ColumnSyntax): ColumnSyntax {
  if (!isKicker(syntax) || syntax.clauses.EFFECTIVE) return syntax;
  const earlier = replaced && isKicker(replaced) ? replaced.clauses.EFFECTIVE : undefined;
  const { offset } = syntax.name;
  const value = { text: earlier?.value.text ?? writeStamp(now), offset };
  return {
    ...syntax,
    clauses: { ...syntax.clauses, EFFECTIVE: { offset, value } },
    text: `${syntax.text} EFFECTIVE '${value.text}'`,
  };
}
