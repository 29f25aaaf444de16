// A fan reads a stream only while links lead from its component to the fan's. Those links are the stream's route.
import type { Catalog, Column, Hop, Template, Variable } from "../../language/definitions.ts";
import { type Cause, faultColumn } from "../derive/faults.ts";
import { suspectsOf } from "../derive/suspects.ts";
import { isFilled } from "../derive/traits.ts";
import { groupBy } from "../groups.ts";
import { type LinkHop, turned } from "../paths/edges.ts";
import { type DerivedColumn, derivedAmong } from "../readers.ts";

/**
 * When a sample needs its route: at its last millisecond (`moment`), then or at any time until the next sample
 * (`filled`), throughout its interval (`interval`), at the end of the step to it (`step`), or throughout that step
 * (`spreadStep`). The samples of a `link` need only to name somebody.
 */
export type Need = "moment" | "filled" | "interval" | "step" | "spreadStep" | "link";

export interface Route {
  /** Forward, from the stream's own component. */
  hops: LinkHop[];
  need: Need;
  /** Nothing reads its earlier samples. */
  from: number;
}

/** A column whose samples can be left out. */
export interface Routed {
  column: Column;
  routes: Route[];
  /** The causes of its hidden streams. */
  causes: Cause[];
  /** Its ranges to check again wait among the stale ranges, under this id. */
  queue: number;
  /** Differs whenever the same samples and links could give other notices. */
  fingerprint: string;
}

function needOf(variable: Variable): Need {
  if (variable.function === "DELTA") return variable.spread ? "spreadStep" : "step";
  if (variable.spread) return "interval";
  return isFilled(variable) ? "filled" : "moment";
}

function fanRoutes({ derivation }: DerivedColumn, variable: Variable): [Column, Route][] {
  const { path, input, fan } = variable;
  const inward = path.slice(path.findLastIndex(({ kind }) => kind !== "reverse") + 1) as LinkHop[];
  if (inward.length === 0 || fan === "CARDINALITYCOUNT") return [];
  return [
    [input, { hops: inward.map(turned).reverse(), need: needOf(variable), from: derivation.effective ?? -Infinity }],
  ];
}

const firstLinkOf = ({ path: [hop] }: Variable) => (hop?.kind === "forward" ? hop.link : null);

/** Where all that makes rows lies beyond a link that names nobody, there is no row to note, so the link is noted. */
function linkRoutes(column: DerivedColumn, variable: Variable, index: number): [Column, Route][] {
  const { variables } = column.derivation;
  const link = firstLinkOf(variable);
  const witnesses = suspectsOf(column)[index]?.whenBroken ?? [];
  if (witnesses.some((i) => !link || firstLinkOf(variables[i] as Variable) !== link)) return [];
  const forward = variable.path.filter((hop: Hop): hop is LinkHop => hop.kind === "forward");
  return forward.map((hop) => [hop.link, { hops: [hop], need: "link", from: -Infinity }]);
}

export const targetOf = ({ link }: LinkHop): Template => link.references as Template;

const textOf = ({ hops, need, from }: Route) =>
  `${hops.map((hop) => `${hop.link.id}>${targetOf(hop).id}${hop.link.optional ? "?" : ""}`)} ${need} ${from}`;

function routedOf(column: Column, all: readonly Route[]): Routed {
  const routes = new Map(all.map((route) => [textOf(route), route]));
  return {
    column,
    routes: [...routes.values()],
    causes: ["leftOutNoLink", "leftOutUnknownTarget", ...(column.derivation ? [] : (["unknownTarget"] as const))],
    queue: faultColumn(column.id, "leftOutNoLink"),
    fingerprint: JSON.stringify([[...routes.keys()].sort(), column.kind, column.cycle, column.template.zone]),
  };
}

const known = new WeakMap<Catalog, Routed[]>();

function findRouted({ columns }: Catalog): Routed[] {
  const pairs = derivedAmong(columns).flatMap((column) =>
    column.derivation.variables.flatMap((variable, i) => [
      ...fanRoutes(column, variable),
      ...linkRoutes(column, variable, i),
    ]),
  );
  return [...groupBy(pairs, ([column]) => column)].map(([column, group]) =>
    routedOf(
      column,
      group.map(([, route]) => route),
    ),
  );
}

export function routedIn(catalog: Catalog): Routed[] {
  const routed = known.get(catalog) ?? findRouted(catalog);
  known.set(catalog, routed);
  return routed;
}

/** Whether some route passes the components of a template. */
export const isOnRoute = (catalog: Catalog, template: number): boolean =>
  routedIn(catalog).some(({ routes }) => routes.some(({ hops }) => hops.some((hop) => targetOf(hop).id === template)));
