// What the scheduler knows of each queue in `stale`: one for each derived column, and one for each column whose samples
// are checked for being left out.
import type { Ownership } from "../../../db/queries/units.ts";
import type { Catalog, Column } from "../../language/definitions.ts";
import { variablesOnItself } from "../graph/loops.ts";
import { type Routed, routedIn } from "../invalidate/left-out/routes.ts";
import { derivedAmong, isDerived } from "../model/dependents.ts";

export interface Queue extends Ownership {
  id: number;
  column: Column;
  /** Null if the queue is of rows to derive. */
  routed: Routed | null;
  /** Above that of each of its precedents. */
  rank: number;
  /** The derived columns that it reads, at any depth. */
  precedents: ReadonlySet<number>;
}

/** A script's outputs share their units, as do a column and its hidden streams. A column that reads itself is one unit. */
function ownershipOf(column: Column): Ownership {
  const sharing = column.derivation?.script?.outputs ?? [column];
  const isWhole = sharing.filter(isDerived).some((each) => variablesOnItself(each).length > 0);
  return { owner: (sharing[0] ?? column).id, isWhole };
}

function queuesOf(catalog: Catalog): Map<number, Queue> {
  const queues = new Map<number, Queue>();
  const withPrecedents = ({ id }: Column) => (queues.has(id) ? [id, ...(queues.get(id) as Queue).precedents] : []);
  for (const column of derivedAmong(catalog.columns).sort((a, b) => a.derivation.rank - b.derivation.rank)) {
    const { rank, variables } = column.derivation;
    const precedents = new Set(variables.flatMap(({ input }) => withPrecedents(input)));
    queues.set(column.id, { ...ownershipOf(column), id: column.id, column, routed: null, rank, precedents });
  }
  for (const routed of routedIn(catalog)) {
    const { column, queue: id } = routed;
    const [rank, precedents] = [(column.derivation?.rank ?? 0) + 1, new Set(withPrecedents(column))];
    queues.set(id, { ...ownershipOf(column), id, column, routed, rank, precedents });
  }
  return queues;
}

const known = new WeakMap<Catalog, Map<number, Queue>>();

export function queuesIn(catalog: Catalog): ReadonlyMap<number, Queue> {
  const queues = known.get(catalog) ?? queuesOf(catalog);
  known.set(catalog, queues);
  return queues;
}
