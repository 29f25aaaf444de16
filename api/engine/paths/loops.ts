// A column may read itself on other components. These find where the links then lead back to the start.
import type { Transaction } from "../../../db/database.ts";
import type { Hop } from "../../language/definitions.ts";
import { normalize, type Range, subtract } from "../../time/ranges.ts";
import type { DerivedColumn } from "../readers.ts";
import { type LinkHop, turned } from "./edges.ts";
import { atOrigin, type Reached, walk } from "./walk.ts";

export interface Loops {
  /** Components that a chain of links leads back to, even if the links never hold at the same time. */
  cyclic: Set<number>;
  /** Where they do hold at the same time: the components on one such loop. */
  loops: Map<number, number[]>;
}

export const pathsToItself = (column: DerivedColumn): Hop[][] =>
  column.derivation.variables
    .filter(({ input, path }) => input.id === column.id && path.length > 0)
    .map(({ path }) => path);

/** A link has one target but many holders, so walking toward targets visits the fewest components. */
function cheapestWay(paths: Hop[][]): Hop[][] {
  const hops = paths.flat();
  if (!hops.every((hop): hop is LinkHop => "link" in hop) || hops[0]?.kind === "forward") return paths;
  return paths.map((path) => (path as LinkHop[]).map(turned).reverse());
}

type Trail = { component: number; before: Trail | null };

async function search(tx: Transaction, paths: Hop[][], components: Iterable<number>, timeless: boolean) {
  const loops = new Map<number, number[]>();
  const seen = new Map<string, Range[]>();
  // Each stop is the origin of its own next walk, so that its trail can be told from the others'.
  let stops = [...components].map((origin) => ({ ...atOrigin(origin, null), trail: null as Trail | null }));
  while (stops.length > 0) {
    const next: typeof stops = [];
    const starts = stops.map((stop, i): Reached => ({ ...stop, origin: i }));
    for (const path of paths) {
      for (const { origin: index, component, spans } of await walk(tx, path, starts, timeless)) {
        const stop = stops[index] as (typeof stops)[number];
        const trail = { component: stop.component, before: stop.trail };
        if (component === stop.origin && !loops.has(component)) {
          const loop: number[] = [];
          for (let at: Trail | null = trail; at; at = at.before) loop.unshift(at.component);
          loops.set(component, loop);
        }
        const key = `${stop.origin} ${component}`;
        const unseen = subtract(spans, seen.get(key) ?? []);
        seen.set(key, normalize([...(seen.get(key) ?? []), ...unseen]));
        if (unseen.length > 0) next.push({ ...stop, component, spans: unseen, trail });
      }
    }
    stops = next.filter(({ origin }) => !loops.has(origin));
  }
  return loops;
}

export async function findLoops(tx: Transaction, column: DerivedColumn, components: readonly number[]): Promise<Loops> {
  const paths = cheapestWay(pathsToItself(column));
  if (paths.length === 0) return { cyclic: new Set(), loops: new Map() };
  const cyclic = new Set((await search(tx, paths, components, true)).keys());
  return { cyclic, loops: await search(tx, paths, cyclic, false) };
}
