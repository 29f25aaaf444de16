// When, where and why a path leads nowhere.

import type { Transaction } from "../../../db/connection/database.ts";
import type { LinkRow } from "../../../db/queries/links.ts";
import { danglingLinks } from "../../../db/queries/status.ts";
import { groupBy } from "../../groups.ts";
import type { Hop, Template } from "../../language/definitions.ts";
import { MAX_TIME, MIN_TIME } from "../../limits.ts";
import { ALL_TIME, clip, NO_TIME, normalize, overlap, type Range, subtract } from "../../time/ranges.ts";
import { loadHeads } from "../storage/heads.ts";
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

async function breaksOfAll(
  tx: Transaction,
  path: readonly Hop[],
  components: readonly number[],
  range: Range,
): Promise<Break[][]> {
  const breaks = components.map((): Break[] => []);
  // Each branch is followed as if it were an origin, since `walk` merges the branches of one.
  let branches = components.map((key, i): Reached => ({ ...atOrigin(key, null), origin: i, spans: [range] }));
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

/** Where to cut a range in two: in the middle of the changes of the component's own link, while it has some there. */
async function middleOf(tx: Transaction, hop: Hop | undefined, component: number, range: Range): Promise<number> {
  const [head] = hop?.kind === "forward" ? await loadHeads(tx, [{ component, column: hop.link.id }]) : [];
  const changing = overlap(range, head ? { from: head.first, to: head.last + 1 } : NO_TIME);
  const { from, to } = changing.to - changing.from > 1 ? changing : overlap(range, { from: MIN_TIME, to: MAX_TIME });
  return Math.floor((from + to) / 2);
}

/**
 * The breaks of each component's path, in the order given. Those of several branches may overlap. What is too wide to
 * walk at once is halved: by components, and then by time. A path that fans out too widely has none,
 * as the streams that read along it fail, and say why.
 */
export async function breaksAlong(
  tx: Transaction,
  path: readonly Hop[],
  components: readonly number[],
  range = ALL_TIME,
): Promise<Break[][]> {
  try {
    return await breaksOfAll(tx, path, components, range);
  } catch (error) {
    if (!(error instanceof TooWide)) throw error;
    const half = components.length >> 1;
    if (half > 0) {
      const first = await breaksAlong(tx, path, components.slice(0, half));
      return first.concat(await breaksAlong(tx, path, components.slice(half)));
    }
    if (path.some(({ kind }) => kind !== "forward")) return [[]];
    const middle = await middleOf(tx, path[0], components[0] as number, range);
    const [earlier = []] = await breaksAlong(tx, path, components, { from: range.from, to: middle });
    const [later = []] = await breaksAlong(tx, path, components, { from: middle, to: range.to });
    return [earlier.concat(later)];
  }
}
