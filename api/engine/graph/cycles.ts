// Which components lead into a cycle of links. The others are remembered, so that a deep tree is walked once, not for each step.
import type { Transaction } from "../../../db/connection/database.ts";
import type { Hop } from "../../language/definitions.ts";
import { ALL_TIME } from "../../time/ranges.ts";
import { askGraph } from "./cache.ts";
import { nameOfPath } from "./edges.ts";
import { ABSENT, KeyIndex } from "./key-index.ts";
import { follow, stopsAt } from "./stops.ts";

interface Node {
  /** How many of its steps lead to components that are not yet known to come to an end. */
  open: number;
  /** The components that have a step to it. */
  before: number[];
}

/** All that the paths lead to, again and again, short of the components that are known to come to an end. */
async function explore(tx: Transaction, paths: readonly Hop[][], start: readonly number[], ending: KeyIndex) {
  const nodes = new Map(start.map((key): [number, Node] => [key, { open: 0, before: [] }]));
  for (let level = [...nodes.keys()]; level.length > 0; ) {
    const next: number[] = [];
    for (const path of paths) {
      const { offsets, components } = await follow(tx, path, stopsAt(new Float64Array(level), ALL_TIME));
      for (const [origin, key] of level.entries()) {
        for (const far of components.subarray(offsets[origin], offsets[origin + 1])) {
          if (ending.get(far) !== ABSENT) continue;
          if (!nodes.has(far)) {
            nodes.set(far, { open: 0, before: [] });
            next.push(far);
          }
          nodes.get(far)?.before.push(key);
          (nodes.get(key) as Node).open++;
        }
      }
    }
    level = next;
  }
  return nodes;
}

/** Those of the components from which the paths can be followed without end, whenever their links hold. */
export function leadingToCycles(
  tx: Transaction,
  paths: readonly Hop[][],
  components: readonly number[],
): Promise<number[]> {
  return askGraph(tx, async ({ results }) => {
    const name = `ending ${paths.map(nameOfPath)}`;
    const ending = (results.get(name) as KeyIndex | undefined) ?? new KeyIndex();
    const isOpen = (key: number) => ending.get(key) === ABSENT;
    const nodes = await explore(tx, paths, components.filter(isOpen), ending);
    return () => {
      const ends = [...nodes].flatMap(([key, { open }]) => (open === 0 ? [key] : []));
      for (const key of ends) {
        ending.set(key, 0);
        for (const earlier of (nodes.get(key) as Node).before) {
          if (--(nodes.get(earlier) as Node).open === 0) ends.push(earlier);
        }
      }
      results.set(name, ending);
      return components.filter(isOpen);
    };
  });
}
