// A column may read itself on other components. These find where the links then lead back to the start.

import { hash } from "node:crypto";
import type { Transaction } from "../../../db/connection/database.ts";
import { groupBy } from "../../groups.ts";
import type { DerivedColumn, Variable } from "../../language/definitions.ts";
import { gridOf, widen } from "../../time/grid.ts";
import { ALL_TIME, normalize, type Range, subtract } from "../../time/ranges.ts";
import { zoneOf } from "../model/names.ts";
import { leadingToCycles } from "./cycles.ts";
import { type LinkHop, turned } from "./edges.ts";
import { ABSENT, KeyIndex } from "./key-index.ts";
import { follow, stopsAt } from "./stops.ts";
import { atOrigin, type Reached, walk } from "./walk.ts";

export interface Loops {
  /**
   * Components that a chain of links leads back to, even if the links never hold at the same time. Each has a digest
   * of the links around it, so that a change to any of them is passed on to all the others.
   */
  cyclic: Map<number, string>;
  /** Where the links do hold at the same time: the components on one such loop. */
  loops: Map<number, number[]>;
}

export const variablesOnItself = (column: DerivedColumn): Variable[] =>
  column.derivation.variables.filter(({ input, path }) => input.id === column.id && path.length > 0);

/** A link has one target but many holders, so walking toward targets visits the fewest components. */
function cheapestWay(variables: Variable[]): Variable[] {
  const hops = variables.flatMap(({ path }) => path);
  if (!hops.every((hop) => "link" in hop) || hops[0]?.kind === "forward") return variables;
  return variables.map((variable) => ({ ...variable, path: (variable.path as LinkHop[]).map(turned).reverse() }));
}

/** Through a split window, an interval row reads a target that is linked at any time in the window. */
function timesRead({ cycle, splits, input }: Variable, { spans, zone }: Reached): Range[] {
  if (!splits || !cycle || !input.cycle) return spans;
  return normalize(spans.map((span) => widen(gridOf(cycle, zoneOf(input.template, zone)), span)));
}

interface Stop extends Reached {
  before: Stop | null;
}

/** Every stop that the paths lead to, again and again, from each component. `timeless` forgets when links hold. */
async function search(tx: Transaction, variables: Variable[], components: Iterable<number>, timeless: boolean) {
  const found: Stop[] = [];
  const seen = new Map<string, Range[]>();
  let stops = [...components].map((origin): Stop => ({ ...atOrigin(origin, null), before: null }));
  while (stops.length > 0) {
    const next: Stop[] = [];
    // Each stop is the origin of its own next walk, so that its trail can be told from the others'.
    const starts = stops.map((stop, i) => ({ ...stop, origin: i }));
    for (const variable of variables) {
      for (const reached of await walk(tx, variable.path, starts)) {
        const before = stops[reached.origin] as Stop;
        const stop = { ...reached, spans: timesRead(variable, reached), origin: before.origin, before };
        found.push(stop);
        const key = `${stop.origin} ${stop.component}`;
        const unseen = subtract(timeless ? [ALL_TIME] : stop.spans, seen.get(key) ?? []);
        seen.set(key, normalize([...(seen.get(key) ?? []), ...unseen]));
        if (unseen.length > 0) next.push({ ...stop, spans: unseen });
      }
    }
    stops = next;
  }
  return groupBy(found, ({ origin }) => origin);
}

const isBack = ({ component, origin }: Stop) => component === origin;

function digestOf(stops: readonly Stop[]): string {
  const links = stops.map(({ before, component, spans }) => JSON.stringify([before?.component, component, spans]));
  return hash("sha1", links.sort().join(), "base64");
}

export async function findLoops(tx: Transaction, column: DerivedColumn, components: readonly number[]): Promise<Loops> {
  const found: Loops = { cyclic: new Map(), loops: new Map() };
  const variables = cheapestWay(variablesOnItself(column));
  if (variables.length === 0) return found;
  const suspects = await leadingToCycles(
    tx,
    variables.map(({ path }) => path),
    components,
  );
  for (const [origin, stops] of await search(tx, variables, suspects, true)) {
    if (stops.some(isBack)) found.cyclic.set(origin, digestOf(stops));
  }
  for (const [origin, stops] of await search(tx, variables, found.cyclic.keys(), false)) {
    const loop: number[] = [];
    for (let stop = stops.find(isBack)?.before; stop; stop = stop.before) loop.unshift(stop.component);
    if (loop.length > 0) found.loops.set(origin, loop);
  }
  return found;
}

/**
 * Of a column's stale components, which ascend, those that read none of the others through it, and those on a loop, which
 * read nothing. If all wait for each other, through links that never hold at the same time, it gives one of such a cycle.
 */
export async function readingNoOthers(
  tx: Transaction,
  column: DerivedColumn,
  stale: Float64Array,
): Promise<Float64Array> {
  const positions = new KeyIndex();
  for (let i = 0; i < stale.length; i++) positions.set(stale[i] as number, i);
  const waits = new Uint8Array(stale.length);
  const own = variablesOnItself(column);
  for (const [at, { path }] of cheapestWay(own).entries()) {
    const isTurned = path !== own[at]?.path;
    const { offsets, components } = await follow(tx, path, stopsAt(stale, ALL_TIME));
    for (let origin = 0; origin < stale.length; origin++) {
      for (let i = offsets[origin] as number; i < (offsets[origin + 1] as number); i++) {
        const other = positions.get(components[i] as number);
        if (other !== ABSENT) waits[isTurned ? other : origin] = 1;
      }
    }
  }
  if (!waits.includes(1)) return stale;
  const { cyclic, loops } = await findLoops(tx, column, [...stale]);
  const free = stale.filter((key, i) => !waits[i] || loops.has(key));
  return free.length > 0 ? free : stale.filter((key) => cyclic.has(key)).slice(0, 1);
}
