// Which variables a gap can be blamed on. A gap is worth a notice only if the row has something that goes unused.
import type { DerivedColumn, Variable } from "../../../language/definitions.ts";
import { readsOwnPast } from "../../../language/own-past.ts";
import { alwaysHasValue, isFilled, makesRows } from "../../model/traits.ts";

/** The positions of the other variables of which a row must have one before the variable is blamed. */
export interface Suspect {
  /** When a link that it follows forward is missing or names nobody. */
  whenBroken: number[];
  /** When no component links to it. */
  whenAlone: number[];
  /** When its targets have no value yet. */
  whenEmpty: number[];
  /** When it is a filled stream of the component's own that has never been written, such as a forgotten rate. */
  whenUnwritten: number[];
  /** All that makes rows lies beyond its first link. */
  standsAlone: boolean;
}

const INNOCENT: Suspect = { whenBroken: [], whenAlone: [], whenEmpty: [], whenUnwritten: [], standsAlone: false };

/** An earlier value is missing at the start of every healthy stream, so it has no say in notices. */
export const looksBack = (column: DerivedColumn, variable: Variable): boolean =>
  variable.lag > 0 || readsOwnPast(column, variable);

const isKicker = ({ input }: Variable) => input.derivation?.variables.length === 0;

const firstLinkOf = ({ path: [hop] }: Variable) => (hop?.kind === "forward" ? hop.link : null);

function suspectOf(column: DerivedColumn, variable: Variable): Suspect {
  const { variables, script } = column.derivation;
  if (script?.series || looksBack(column, variable) || variable.default !== null) return INNOCENT;
  if (alwaysHasValue(variable) && variable.fan !== "NONE") return INNOCENT;
  const others = (passes: (other: Variable) => boolean) =>
    variables.flatMap((other, i) =>
      other !== variable && makesRows(column, other) && !looksBack(column, other) && passes(other) ? [i] : [],
    );
  const anyOther = others(() => true);
  // Prices usually begin before the readings do, and two sensors never begin together. So a stream that no link
  // singles out is missed only by readings: any if it is a filled level, and otherwise only amounts.
  const isReading = (other: Variable) =>
    !isFilled(other) && !isKicker(other) && !alwaysHasValue(other) && (isFilled(variable) || other.amount);
  const readings = variable.amount ? [] : others(isReading);
  const { path } = variable;
  const isSingledOut = path.length > 0 && path.every(({ kind }) => kind === "forward" || kind === "fixed");
  const link = firstLinkOf(variable);
  return {
    standsAlone: link !== null && anyOther.every((i) => firstLinkOf(variables[i] as Variable) === link),
    whenBroken: path.some(({ kind }) => kind === "forward" || kind === "fixed") ? anyOther : [],
    whenAlone: path.some(({ kind }) => kind === "reverse") ? readings : [],
    whenEmpty: isSingledOut && !variable.amount ? anyOther : readings,
    whenUnwritten: path.length === 0 && isFilled(variable) && !variable.input.derivation ? anyOther : [],
  };
}

const known = new WeakMap<DerivedColumn, Suspect[]>();

/** One for each variable. */
export function suspectsOf(column: DerivedColumn): Suspect[] {
  const suspects = known.get(column) ?? column.derivation.variables.map((variable) => suspectOf(column, variable));
  known.set(column, suspects);
  return suspects;
}

/** Whether it fans out and then follows links forward, so that one broken branch leaves the others a value. */
export function canLoseBranches({ path }: Variable): boolean {
  const fanning = path.findIndex(({ kind }) => kind === "reverse" || kind === "all");
  return fanning >= 0 && path.findLastIndex(({ kind }) => kind === "forward") > fanning;
}

const suspectAt = (column: DerivedColumn, variable: Variable) =>
  suspectsOf(column)[column.derivation.variables.indexOf(variable)] ?? INNOCENT;

/** Whether rows have a notice until its target's first sample, even those that do not read that sample. */
export const isMissedUntilFirst = (column: DerivedColumn, variable: Variable): boolean =>
  !isFilled(variable) && suspectAt(column, variable).whenEmpty.length > 0;

/** Whether some rows have a notice only while its target has no sample at all. */
export function isMissedWhileUnwritten(column: DerivedColumn, variable: Variable): boolean {
  const { whenUnwritten, whenEmpty } = suspectAt(column, variable);
  return whenUnwritten.length > whenEmpty.length;
}
