// Who is linked to whom, and when: the path is walked afresh at every time at which any link has a sample.
import { holds, type Span } from "./cycles.ts";
import type { Hop } from "./definitions.ts";
import { type Component, type Store, writtenSamples } from "./store.ts";

export interface Linked {
  component: Component;
  /** In time order, and never touching. */
  spans: Span[];
}

export const isLinkedAt = (linked: Linked, time: number) => linked.spans.some((span) => holds(span, time));

function pointsAt(source: Component, link: string, target: Component, time: number) {
  const value = writtenSamples(source, link).findLast(([since]) => since <= time)?.[1] ?? null;
  return value !== null && String(value) === target.id;
}

function isHop(hop: Hop, from: Component, to: Component, time: number) {
  if (to.template !== hop.template) return false;
  if (hop.kind === "fixed") return to.id === hop.id;
  return hop.kind === "forward" ? pointsAt(from, hop.link, to, time) : pointsAt(to, hop.link, from, time);
}

function membersAt(store: Store, origin: Component, path: Hop[], time: number): Component[] {
  return path.reduce(
    (reached, hop) => store.components.filter((to) => reached.some((from) => isHop(hop, from, to, time))),
    [origin],
  );
}

/** The times from which links may differ from before. */
function linkTimes(store: Store): number[] {
  const times = store.components.flatMap((component) =>
    store.schema
      .filter((column) => column.template === component.template && column.references)
      .flatMap((link) => writtenSamples(component, link.name).map(([time]) => time)),
  );
  return [-Infinity, ...new Set(times.sort((a, b) => a - b))];
}

/** The components that a path reaches at some time, in the order of their creation. */
export function follow(store: Store, origin: Component, path: Hop[]): Linked[] {
  const all: Linked[] = store.components.map((component) => ({ component, spans: [] }));
  const times = linkTimes(store);
  for (const [i, from] of times.entries()) {
    const to = times[i + 1] ?? Infinity;
    const members = membersAt(store, origin, path, from);
    for (const { spans } of all.filter(({ component }) => members.includes(component))) {
      const last = spans.at(-1);
      if (last?.to === from) last.to = to;
      else spans.push({ from, to });
    }
  }
  return all.filter(({ spans }) => spans.length > 0);
}

/** Whether, at some one time, following these paths again and again leads back to the origin. */
export function isOnLoop(store: Store, origin: Component, paths: Hop[][]): boolean {
  return linkTimes(store).some((time) => {
    const next = (from: Component) => paths.flatMap((path) => membersAt(store, from, path, time));
    const reached = new Set(next(origin));
    for (const component of reached) for (const further of next(component)) reached.add(further);
    return reached.has(origin);
  });
}

export const memberChanges = (targets: Linked[]) =>
  targets.flatMap(({ spans }) => spans.flatMap(({ from, to }) => [from, to])).filter(Number.isFinite);
