// When, where and why a path leads nowhere.

import type { Transaction } from "../../../db/database.ts";
import type { LinkRow } from "../../../db/links.ts";
import { danglingLinks } from "../../../db/status.ts";
import type { Hop, Template } from "../../language/definitions.ts";
import { clip, normalize, type Range, subtract } from "../../time/ranges.ts";
import { groupBy } from "../groups.ts";
import { TooWide } from "./edges.ts";
import { atOrigin, type Reached, walk } from "./walk.ts";

/** During its range the path gets as far as the component `at`, and the hop leads nowhere from there. */
export interface Break extends Range {
  hop: Hop;
  at: number;
  /** The id that names no component. Null if there is no link. */
  target: string | null;
}

/** Whether it is only the unlinked time of a link that may have such time. */
export const isNormal = ({ hop, target }: Break): boolean => target === null && "link" in hop && hop.link.optional;

async function danglingAt(tx: Transaction, hop: Hop, components: readonly number[]) {
  const rows =
    hop.kind === "forward" && components.length > 0
      ? await danglingLinks(tx, hop.link.id, (hop.link.references as Template).id, [...new Set(components)])
      : [];
  return groupBy(rows, ({ component }) => component);
}

function breaksIn(holes: readonly Range[], hop: Hop, at: number, dangling: readonly LinkRow[]): Break[] {
  const fixed = hop.kind === "fixed" ? hop.component : null;
  return [
    ...subtract(holes, normalize(dangling)).map(({ from, to }) => ({ from, to, hop, at, target: fixed })),
    ...dangling.flatMap((row) => clip(holes, row).map(({ from, to }) => ({ from, to, hop, at, target: row.target }))),
  ];
}

async function breaksOfAll(tx: Transaction, path: readonly Hop[], components: readonly number[]): Promise<Break[][]> {
  const breaks = components.map((): Break[] => []);
  // Each branch is followed as if it were an origin, since `walk` merges the branches of one.
  let branches = components.map((key, i): Reached => ({ ...atOrigin(key, null), origin: i }));
  for (const hop of path) {
    const here = branches;
    const next = await walk(
      tx,
      [hop],
      here.map((branch, i) => ({ ...branch, origin: i })),
    );
    const onward = groupBy(next, ({ origin }) => origin);
    const broken = here.flatMap(({ origin, component, spans }, i) => {
      const holes = subtract(spans, normalize(onward.get(i)?.flatMap((reached) => reached.spans) ?? []));
      return holes.length > 0 ? [{ origin, component, holes }] : [];
    });
    const dangling = await danglingAt(
      tx,
      hop,
      broken.map(({ component }) => component),
    );
    for (const { origin, component, holes } of broken) {
      for (const found of breaksIn(holes, hop, component, dangling.get(component) ?? [])) breaks[origin]?.push(found);
    }
    branches = next.map((reached) => ({ ...reached, origin: (here[reached.origin] as Reached).origin }));
  }
  return breaks;
}

/**
 * The breaks of each component's path over all time, in the order given. Those of several branches may overlap.
 * A path that is too wide to walk has none: the streams that read along it fail, and say why.
 */
export async function breaksAlong(
  tx: Transaction,
  path: readonly Hop[],
  components: readonly number[],
): Promise<Break[][]> {
  try {
    return await breaksOfAll(tx, path, components);
  } catch (error) {
    if (!(error instanceof TooWide)) throw error;
    if (components.length === 1) return [[]];
    const half = components.length >> 1;
    const first = await breaksAlong(tx, path, components.slice(0, half));
    return first.concat(await breaksAlong(tx, path, components.slice(half)));
  }
}
