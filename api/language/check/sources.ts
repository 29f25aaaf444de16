// Every source syntax becomes the same thing: a path of hops and the column at its end.

import { MAX_VARIABLES } from "../../limits.ts";
import type { Column, Hop, Template } from "../definitions.ts";
import { Mistake } from "../mistakes.ts";
import { readsOwnPast } from "../own-past.ts";
import type { Segment, Source, VariableSyntax, Word } from "../syntax/tree.ts";
import { expectTable, hopForward, hopInReverse, hopToAll, hopToComponent, type Walk } from "./hops.ts";
import { walkResolutionSql } from "./resolution-sql.ts";
import type { Scope } from "./scope.ts";

/** A variable whose source is resolved, and whose options are not yet. */
export interface Reading {
  syntax: VariableSyntax;
  path: Hop[];
  input: Column;
}

/** Without the `OFFSET` it is a loop, which is refused later. */
export const offsetsOwnPast = (reading: Reading, column: Column): boolean =>
  readsOwnPast(column, reading) && reading.syntax.options.OFFSET !== undefined;

export function resolveSources(scope: Scope, own: Template): Reading[] {
  const names = new Set<string>();
  return (scope.syntax.clauses.DEPENDS?.value ?? []).map((syntax) => {
    const { text, offset } = syntax.name;
    if (names.has(text)) throw new Mistake(`there is already a variable \`${text}\`; use another name`, offset);
    if (names.add(text).size > MAX_VARIABLES) {
      throw new Mistake(
        `a column has at most ${MAX_VARIABLES} variables (MAX_VARIABLES); move some to another derived column`,
        offset,
      );
    }
    const walk: Walk = { path: [], template: own };
    const stream = walkSource(scope, walk, syntax.source);
    return { syntax, path: walk.path, input: scope.stream(walk.template, stream) };
  });
}

/** Gives the name of the stream to read where the walk ends. */
function walkSource(scope: Scope, walk: Walk, source: Source): Word {
  switch (source.kind) {
    case "own":
      return source.stream;
    case "fixed":
      hopToComponent(walk, scope.table(source.table), source.component);
      return source.stream;
    case "all":
      hopToAll(walk, scope.table(source.table), source.folder);
      return source.stream;
    case "chain":
      return walkChain(scope, walk, source.first, source.rest);
    case "select":
      return walkResolutionSql(scope, walk, source.select);
  }
}

function walkChain(scope: Scope, walk: Walk, first: Segment, rest: Segment[]): Word {
  const last = rest.at(-1) ?? first;
  if (last.link) {
    const hop = `${last.name.text}(${last.link.text})`;
    throw new Mistake(`a path ends with the stream to read: \`${hop}.stream\``, last.name.offset);
  }
  if (last === first) {
    const { text, offset } = first.name;
    throw new Mistake(`VIA takes a path such as \`link.table.stream\`; for an own stream write FROM ${text}`, offset);
  }
  const segments = [first, ...rest.slice(0, -1)].values();
  for (const { name, link } of segments) {
    if (link) {
      hopInReverse(scope, walk, name, link);
      continue;
    }
    hopForward(scope, walk, name);
    const table = segments.next().value;
    if (!table || table.link) {
      const hop = `${name.text}.${walk.template.name}`;
      throw new Mistake(
        `a link is followed by its table and then the rest of the path: \`${hop}.stream\``,
        name.offset,
      );
    }
    expectTable(walk, table.name);
  }
  return last.name;
}
