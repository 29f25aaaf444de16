// Who is linked to whom, and when: the path is walked afresh at every time at which any link has a sample.
import type { Hop } from "./definitions.ts";
import { cut, holds, joined, type Span } from "./spans.ts";
import { type Component, type Store, writtenSamples } from "./store.ts";

export interface Linked {
  component: Component;
  /** In time order, and never touching. */
  spans: Span[];
}

export const isLinkedAt = (linked: Linked, time: number) => linked.spans.some((span) => holds(span, time));

function pointsAt(source: Component, link: string, target: Component, time: number) {
  const value = writtenSamples(source, link).findLast((sample) => sample.time <= time)?.value ?? null;
  return value !== null && String(value) === target.id;
}

function isHop(hop: Hop, from: Component, to: Component, time: number) {
  if (to.template !== hop.template) return false;
  if (hop.kind === "fixed") return to.id === hop.id;
  if (hop.kind === "all") return !hop.folder || `${to.folder}/`.startsWith(`${hop.folder}/`);
  return hop.kind === "forward" ? pointsAt(from, hop.link, to, time) : pointsAt(to, hop.link, from, time);
}

function membersAt(store: Store, origin: Component, path: Hop[], time: number): Component[] {
  return path.reduce(
    (reached, hop) => store.components.filter((to) => reached.some((from) => isHop(hop, from, to, time))),
    [origin],
  );
}

/** The stretches in which no link changes. */
function steadySpans(store: Store): Span[] {
  const changes = store.components.flatMap((component) =>
    store.schema
      .filter((column) => column.template === component.template && column.references)
      .flatMap((link) => writtenSamples(component, link.name).map(({ time }) => time)),
  );
  const times = [-Infinity, ...new Set(changes.sort((a, b) => a - b))];
  return times.map((from, i) => ({ from, to: times[i + 1] ?? Infinity }));
}

/** The components that a path reaches at some time, in the order of their creation. */
export function follow(store: Store, origin: Component, path: Hop[]): Linked[] {
  const steady = steadySpans(store).map((span) => ({ ...span, members: membersAt(store, origin, path, span.from) }));
  return store.components
    .map((component) => ({ component, spans: joined(steady.filter(({ members }) => members.includes(component))) }))
    .filter(({ spans }) => spans.length > 0);
}

/** Whether, at some one time, going to the next components again and again leads back to the origin. */
export function leadsBack(origin: Component, next: (from: Component) => Linked[]): boolean {
  const search = (from: Component, during: Span, visited: Component[]): boolean =>
    next(from).some(({ component, spans }) =>
      cut(during, spans).some(
        (part) =>
          component === origin || (!visited.includes(component) && search(component, part, [...visited, component])),
      ),
    );
  return search(origin, { from: -Infinity, to: Infinity }, []);
}

export const memberChanges = (targets: Linked[]) =>
  targets.flatMap(({ spans }) => spans.flatMap(({ from, to }) => [from, to])).filter(Number.isFinite);
