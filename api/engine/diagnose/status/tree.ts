// Loads derived streams with all their derived precedents, a level at a time.

import { type ComponentRow, componentsByKey } from "../../../../db/queries/components.ts";
import type { Head } from "../../../../db/queries/heads.ts";
import type { StreamKey } from "../../../../db/queries/statements.ts";
import { groupBy } from "../../../groups.ts";
import type { DerivedColumn } from "../../../language/definitions.ts";
import { gridIfKnown } from "../../../time/grid.ts";
import { bind } from "../../batch/bindings.ts";
import type { Binding } from "../../evaluate/bindings.ts";
import { TooWide } from "../../graph/edges.ts";
import type { Context } from "../../model/context.ts";
import { isDerived } from "../../model/dependents.ts";
import { keyOf, toComponent } from "../../model/names.ts";
import type { DerivationStatus, Stream } from "../../model/nouns.ts";
import { type Progress, progressOf } from "../../model/progress.ts";
import { loadHeads } from "../../storage/heads.ts";
import { distinct, inGroups, tagOf } from "./batches.ts";
import { loadQueue, type Queue } from "./queue.ts";
import { ownStatus } from "./states.ts";
import { whyUnresolved } from "./unresolved.ts";

export interface Node extends Stream {
  column: DerivedColumn;
  head: Head;
  progress: Progress;
  /** Leaving its precedents aside. */
  status: DerivationStatus;
  bindings: Binding[];
  /** For each variable, why its path leads nowhere. */
  unresolved: (string | null)[];
}

/** By their tags. */
export type Tree = ReadonlyMap<string, Node>;

export const derivedPrecedents = ({ bindings }: Node): StreamKey[] =>
  bindings
    .filter(({ variable }) => variable.input.derivation)
    .flatMap(({ targets }) => targets.map(({ reader }) => reader.head));

async function pathsOf(context: Context, column: DerivedColumn, rows: ComponentRow[]) {
  const bindings = await bind(context, column, rows, gridIfKnown);
  const keys = rows.map(({ key }) => key);
  const reasons: (string | null)[][] = [];
  for (const variable of column.derivation.variables) reasons.push(await whyUnresolved(context, variable, keys));
  return { bindings, reasons };
}

async function loadNodes(
  context: Context,
  queue: Queue,
  column: DerivedColumn,
  keys: readonly number[],
): Promise<Node[]> {
  const rows = await componentsByKey(context.tx, keys);
  const streams = rows.map(({ key }) => ({ component: key, column: column.id }));
  const [heads, queued] = await Promise.all([loadHeads(context.tx, streams), queue.count(streams)]);
  const { bindings, reasons } = await pathsOf(context, column, rows).catch((error) => {
    // Such a stream has failed with this same error, which is all that there is to say of it.
    if (error instanceof TooWide && rows.length === 1) return { bindings: [], reasons: [] };
    throw error;
  });
  return rows.map((row, i) => {
    const head = heads[i] as Head;
    return {
      column,
      component: toComponent(column.template, row),
      head,
      progress: progressOf(head),
      status: ownStatus(head, queued[i] ?? 0, context.now),
      bindings: bindings[i] ?? [],
      unresolved: reasons.map((ofVariable) => ofVariable[i] ?? null),
    };
  });
}

export async function loadTree(context: Context, roots: readonly Stream[]): Promise<Tree> {
  const queue = await loadQueue(
    context,
    roots.map(({ column }) => column),
  );
  const tree = new Map<string, Node>();
  for (let level = distinct(roots.map(keyOf)); level.length > 0; ) {
    const found = await inGroups(
      level,
      ({ column }) => context.catalog.columns.get(column),
      async (column, group) => {
        const keys = group.map(({ component }) => component);
        const nodes = column && isDerived(column) ? await loadNodes(context, queue, column, keys) : [];
        const byKey = groupBy(nodes, ({ component }) => component.key);
        return keys.map((key): Node[] => byKey.get(key) ?? []);
      },
    );
    const nodes = found.flat();
    for (const node of nodes) tree.set(tagOf(node.head), node);
    level = distinct(nodes.flatMap(derivedPrecedents)).filter((stream) => !tree.has(tagOf(stream)));
  }
  return tree;
}
