// A fan reads a stream only while links lead from its component to the fan's. Those links are the stream's route.

import { groupBy } from "../../../groups.ts";
import type { Catalog, Column, DerivedColumn, Hop, Template, Variable } from "../../../language/definitions.ts";
import { suspectsOf } from "../../evaluate/notices/suspects.ts";
import { type LinkHop, nameOfPath, turned } from "../../graph/edges.ts";
import { derivedAmong } from "../../model/dependents.ts";
import { type Cause, faultColumn } from "../../model/faults.ts";
import { isFilled } from "../../model/traits.ts";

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
  /** A fan reads along it, so expanding a change to the samples shows whether it is broken. */
  isFannedIn: boolean;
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
    [
      input,
      {
        hops: inward.map(turned).reverse(),
        need: needOf(variable),
        from: derivation.effective ?? -Infinity,
        isFannedIn: true,
      },
    ],
  ];
}

const forwardHops = ({ path }: Variable) => path.filter((hop: Hop): hop is LinkHop => hop.kind === "forward");

/** Where all that makes rows lies beyond a link that names nobody, there is no row to note, so the link is noted. */
function linkRoutes(column: DerivedColumn, variable: Variable, index: number): [Column, Route][] {
  const suspect = suspectsOf(column)[index];
  if (suspect?.whenBroken.length && !suspect.standsAlone) return [];
  return forwardHops(variable).map((hop) => [
    hop.link,
    { hops: [hop], need: "link", from: -Infinity, isFannedIn: false },
  ]);
}

/** A series script has no rows to note, so its component's readings are noted while a link that it follows is broken. */
function seriesRoutes({ derivation }: DerivedColumn, variable: Variable): [Column, Route][] {
  const hops = forwardHops(variable);
  const isFollowed = hops.length > 0 && hops.length === variable.path.length && variable.default === null;
  if (!derivation.script?.series || !isFollowed) return [];
  const readings = derivation.variables.filter((each) => each.path.length === 0 && !isFilled(each));
  const from = derivation.effective ?? -Infinity;
  return readings.map((reading) => [reading.input, { hops, need: needOf(reading), from, isFannedIn: false }]);
}

export const targetOf = ({ link }: LinkHop): Template => link.references as Template;

/** Routes that differ only in how their samples count have the same path. */
export const distinctPaths = (routes: readonly Route[]): LinkHop[][] => [
  ...new Map(routes.map(({ hops }) => [nameOfPath(hops), hops])).values(),
];

const linksOf = ({ hops }: Route) =>
  hops.map((hop) => `${hop.link.id}>${targetOf(hop).id}${hop.link.optional ? "?" : ""}`).join();

const textOf = (route: Route) => `${linksOf(route)} ${route.need} ${route.from}`;

/** A register's first and closing readings are billed by their steps, so a count or a level need not take them too. */
const yieldsTo = (route: Route, other: Route) =>
  (route.need === "moment" || route.need === "filled") &&
  (other.need === "step" || other.need === "spreadStep") &&
  other.from <= route.from &&
  linksOf(other) === linksOf(route);

function routedOf(column: Column, all: readonly Route[]): Routed {
  const deciding = all.filter((route) => !all.some((other) => yieldsTo(route, other)));
  const routes = new Map(deciding.map((route) => [textOf(route), route]));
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
      ...seriesRoutes(column, variable),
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
