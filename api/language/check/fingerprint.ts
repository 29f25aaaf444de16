import { createHash } from "node:crypto";
import type { Cycle } from "../../time/cycles.ts";
import type { Column, Derivation, Hop, Script, Variable } from "../definitions.ts";
import type { Formula } from "../formula/formula.ts";
import { tokenize } from "../lexer.ts";

const ofCycle = (cycle: Cycle | null): unknown =>
  cycle && [cycle.count, cycle.unit, cycle.anchor, cycle.zone, cycle.keepsOffsetOf2001];

const ofColumn = ({ id, type, kind, cycle, template, references, counter }: Column): unknown => [
  id,
  type,
  kind,
  ofCycle(cycle),
  template.zone,
  references?.id,
  counter,
];

function ofHop(hop: Hop): unknown {
  if ("link" in hop) return [hop.kind, ofColumn(hop.link), hop.link.optional];
  return [hop.kind, hop.template.id, hop.kind === "fixed" ? hop.component : hop.folder];
}

/** Spreads the options, so that a new one cannot be forgotten. */
const ofVariable = ({ path, input, cycle, ...options }: Variable): unknown => [
  path.map(ofHop),
  ofColumn(input),
  ofCycle(cycle),
  options,
];

const ofFormula = ({ text, cycles, filters }: Formula): unknown => [
  tokenize(text, "formula").map((token) => token.image),
  cycles.map(ofCycle),
  filters,
];

const ofScript = ({ language, source, outputs, series }: Script): unknown => [
  language,
  source,
  outputs.map(({ name, type }) => [name, type]),
  series && [ofCycle(series.page), series.lookBackMs, series.lookAheadMs, series.frames],
];

export function fingerprintOf(
  column: Column,
  derivation: Omit<Derivation, "rank" | "fingerprint" | "schedule">,
): string {
  const { formula, script, variables, ...options } = derivation;
  const allowed = [column.min, column.max, column.values?.map(({ value }) => value)];
  const facts = JSON.stringify([
    ofColumn(column),
    allowed,
    formula && ofFormula(formula),
    script && ofScript(script),
    variables.map(ofVariable),
    options,
  ]);
  return createHash("sha256").update(facts).digest("hex").slice(0, 16);
}
