// Walks a stream's precedents to the root cause of its being stuck.
import type { StreamKey } from "../../../../db/queries/statements.ts";
import { gridIfKnown } from "../../../time/grid.ts";
import type { Binding, Target } from "../../evaluate/bindings.ts";
import { isWaitedFor, ownReach, variableReach } from "../../evaluate/bounds.ts";
import type { Context } from "../../model/context.ts";
import { keyOf } from "../../model/names.ts";
import type { Stream } from "../../model/nouns.ts";
import { NO_REACH } from "../../model/progress.ts";
import { makesRows } from "../../model/traits.ts";
import type { Blocker } from "./api.ts";
import { streamsAt, tagOf } from "./batches.ts";
import {
  endedLinks,
  failure,
  hasNoSamples,
  lateInput,
  nameOf,
  neededBindings,
  notYetEffective,
  onlyGaps,
  queuedWork,
  unresolvedVariable,
} from "./obstacles.ts";
import { derivedPrecedents, loadTree, type Node, type Tree } from "./tree.ts";

interface Obstacle {
  at: StreamKey;
  sentence: string;
}

/** A stream, and the variable through which it is held back. */
interface Waiter {
  node: Node;
  name: string;
}

const obstacle = ({ head }: Node, sentence: string | null): Obstacle | null =>
  sentence === null ? null : { at: head, sentence };

/** The stream and its precedents, nearest first and each once. */
function upstreamOf(tree: Tree, root: Node): Node[] {
  const found = new Set([root]);
  for (const node of found) for (const stream of derivedPrecedents(node)) found.add(tree.get(tagOf(stream)) ?? root);
  return [...found];
}

function firstAmong(nodes: readonly Node[], check: (node: Node) => string | null): Obstacle | null {
  const node = nodes.find((each) => check(each) !== null);
  return node ? obstacle(node, check(node)) : null;
}

function greatest<Item>(items: readonly Item[], measure: (item: Item) => number): Item | undefined {
  const measures = items.map(measure);
  return items[measures.indexOf(measures.reduce((a, b) => Math.max(a, b), -Infinity))];
}

/** The variable that sets how far the stream is calculated. */
function limitingBinding({ column, component, bindings }: Node, now: number): Binding | undefined {
  if (column.derivation.arrival === "UNTIL_NOW") return undefined;
  const grid = gridIfKnown(column.cycle, component.zone);
  const reachOf = (binding: Binding) => variableReach(binding, grid, now);
  const waited = bindings.filter((binding) => isWaitedFor(column, binding));
  if (waited.length > 0) return greatest(waited, (binding) => -reachOf(binding));
  return greatest(
    bindings.filter(({ variable }) => makesRows(column, variable)),
    reachOf,
  );
}

/** Inputs whose times never coincide also end apart, so one is always behind; but that is not why there is no value. */
function inputsOverlap(node: Node): boolean {
  const reach = node.progress.reach ?? NO_REACH;
  return neededBindings(node).every(({ targets }) => targets.some(({ reader }) => reader.head.first <= reach));
}

/** Only a target that is still linked can take its variable further. */
function leadingTarget({ targets }: Binding, now: number): Target | undefined {
  const linked = targets.filter(({ spans }) => spans.at(-1)?.to === Infinity);
  return greatest(linked.length > 0 ? linked : targets, (target) => ownReach(target, now));
}

/** Follows the input that holds each stream back, down to a written stream or to a cause on the way. */
function followInputs(tree: Tree, root: Node, now: number): Obstacle | null {
  const seen = new Set<Node>();
  let waiter: Waiter | null = null;
  let isStarved = true;
  for (let node = root; !seen.has(node); ) {
    seen.add(node);
    isStarved &&= node.head.count === 0;
    const matters = node === root || isStarved || waiter !== null;
    const cause = queuedWork(node) ?? (matters ? (notYetEffective(node, now) ?? unresolvedVariable(node)) : null);
    if (cause) return obstacle(node, cause);

    const lacksValues: boolean = isStarved && waiter === null && (!node.progress.waiting || inputsOverlap(node));
    const binding: Binding | undefined = lacksValues
      ? neededBindings(node).find(hasNoSamples)
      : limitingBinding(node, now);
    const target: Target | undefined = binding && leadingTarget(binding, now);
    if (!target) return lacksValues ? obstacle(node, onlyGaps(node)) : null;
    const ended = waiter && binding && endedLinks(binding, waiter.node, waiter.name);
    if (ended) return obstacle(node, ended);
    const here: Waiter = { node, name: target.variable.name };
    if (node.progress.waiting) waiter = here;
    const next = tree.get(tagOf(target.reader.head));
    if (!next) {
      const reader = waiter ?? (lacksValues ? here : null);
      return reader && { at: target.reader.head, sentence: lateInput(target, reader.node, reader.name, now) };
    }
    node = next;
  }
  return null;
}

function waitingOnItsOwn(root: Node): Obstacle | null {
  const sentence = "waits for an input that follows the clock or leads back to it; wait, or give the column ANY_ARRIVE";
  return root.progress.waiting ? obstacle(root, sentence) : null;
}

function obstacleOf(tree: Tree, root: Node, now: number): Obstacle | null {
  const upstream = upstreamOf(tree, root);
  // Queued work may yet fill an empty stream, but it is rarely why a stream waits.
  const queued = firstAmong(upstream, queuedWork);
  const stalled = queued && !root.progress.waiting ? null : followInputs(tree, root, now);
  return firstAmong(upstream, failure) ?? stalled ?? queued ?? waitingOnItsOwn(root);
}

export async function blockers(context: Context, streams: readonly Stream[]): Promise<(Blocker | null)[]> {
  const tree = await loadTree(context, streams);
  const obstacles = streams.map((stream) => {
    const root = tree.get(tagOf(keyOf(stream)));
    return root ? obstacleOf(tree, root, context.now) : null;
  });
  const streamAt = await streamsAt(
    context,
    obstacles.flatMap((found) => (found ? [found.at] : [])),
  );
  return obstacles.map((found) => {
    const [stream] = found ? streamAt(found.at) : [];
    return found && stream ? { stream, message: `${nameOf(stream)} ${found.sentence}` } : null;
  });
}
