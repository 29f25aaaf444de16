import assert from "node:assert";
import type { Column, Hop } from "../definitions.ts";
import { Mistake } from "../mistakes.ts";
import { type Scope, within } from "./scope.ts";
import { offsetsOwnPast, type Reading } from "./sources.ts";

export interface Node {
  scope: Scope;
  column: Column;
  readings: Reading[];
}

/** Puts each column after the others that it reads, and refuses loops. */
export function precedentsFirst(nodes: Node[]): Node[] {
  const byColumn = new Map(nodes.map((node) => [node.column, node]));
  const ordered = new Set<Node>();
  for (const root of nodes) {
    // Its own stack, since a chain of columns can be deeper than the call stack.
    const trail = [root];
    const entered = new Set(trail);
    for (let node = trail.at(-1); node; node = trail.at(-1)) {
      const next = precedents(node, byColumn).find((precedent) => !ordered.has(precedent));
      if (!next) {
        ordered.add(node);
        trail.pop();
      } else if (entered.has(next)) {
        refuseLoop(trail.slice(trail.indexOf(next)));
      } else {
        entered.add(next);
        trail.push(next);
      }
    }
  }
  return [...ordered];
}

/** A column's reading of itself is no loop if it is of its own past, or of other components. */
const mustWait = (reading: Reading, column: Column): boolean =>
  reading.input !== column || (comesBack(reading.path) && !offsetsOwnPast(reading, column));

function precedents({ column, readings }: Node, byColumn: Map<Column, Node>): Node[] {
  return readings.filter((reading) => mustWait(reading, column)).flatMap(({ input }) => byColumn.get(input) ?? []);
}

/** Whether a path to its own table includes its start: it takes every component, or undoes each of its hops. */
function comesBack(path: Hop[]): boolean {
  if (path.some((hop) => hop.kind === "all" && (hop.folder ?? "/") === "/")) return true;
  const open: Hop[] = [];
  for (const hop of path) {
    const last = open.at(-1);
    if (last && "link" in last && "link" in hop && last.link === hop.link && last.kind !== hop.kind) open.pop();
    else open.push(hop);
  }
  return open.length === 0;
}

/** Each column of the loop reads the next. It is told from one that the statements wrote. */
function refuseLoop(loop: Node[]): never {
  const start = Math.max(
    0,
    loop.findLastIndex(({ scope }) => scope.touched),
  );
  const round = [...loop.slice(start), ...loop.slice(0, start + 1)];
  const [reader, read] = round;
  const reading = reader?.readings.find((each) => each.input === read?.column && mustWait(each, reader.column));
  assert(reader && reading);
  const labels = round.map(({ scope }) => scope.label).join(" -> ");
  return within(reader.scope, () => {
    throw new Mistake(
      `columns read each other in a loop: ${labels}; break it ` +
        "(a column may read only itself: on other components, or FROM its own with an OFFSET such as -1)",
      reading.syntax.name.offset,
    );
  });
}
