// A script in its place. Whether its code compiles is for its language's worker to say.
import { MAX_SCRIPT_OUTPUTS } from "../../limits.ts";
import type { Column, Paging, Script, ScriptLanguage, Variable } from "../definitions.ts";
import { compileFormula } from "../formula/compile.ts";
import { formulaTypeOf } from "../formula/formula.ts";
import { Mistake } from "../mistakes.ts";
import type { ScriptSyntax } from "../syntax/tree.ts";
import { typeOfVariable } from "./defaults.ts";
import { TYPE_FOR } from "./formulas.ts";
import { durationOf } from "./literals.ts";
import type { Scope } from "./scope.ts";
import { offsetsOwnPast, type Reading } from "./sources.ts";
import { oneOf } from "./words.ts";

const RESERVED = ["state", "print"];
const ONLY_FOR_ROWS = ["ALLOW_NULLS", "ALL_ARRIVE", "UNTIL"] as const;

export const languageOf = ({ language }: ScriptSyntax) =>
  oneOf("LANGUAGE", language, ["JS", "PYTHON"]).toLowerCase() as ScriptLanguage;

function checkNames({ name, outputs }: ScriptSyntax, readings: Reading[]): void {
  if (outputs.length > MAX_SCRIPT_OUTPUTS) {
    throw new Mistake(
      `a script has at most ${MAX_SCRIPT_OUTPUTS} outputs (MAX_SCRIPT_OUTPUTS); move some to another`,
      name.offset,
    );
  }
  const taken = new Set(RESERVED);
  for (const { text, offset } of [...outputs, ...readings.map(({ syntax }) => syntax)].map((each) => each.name)) {
    if (taken.has(text)) throw new Mistake(`the script already has a \`${text}\`; use another name`, offset);
    taken.add(text);
  }
}

function viewOf(scope: Scope, column: Column, variable: Variable): Paging["views"][number] {
  const type = formulaTypeOf(typeOfVariable(variable)) as keyof typeof TYPE_FOR;
  const derivation = {
    formula: compileFormula("x", [{ name: "x", type }], { ...scope.everNamed, wanted: type }),
    script: null,
    variables: [variable],
    allowNulls: false,
    arrival: "ANY_ARRIVE" as const,
    effective: null,
    schedule: null,
    rank: 0,
    fingerprint: "",
  };
  const { cycle } = variable;
  const values = { type: TYPE_FOR[type], min: null, max: null, values: null };
  return { ...column, ...values, kind: cycle ? "INTERVAL" : "REGULAR", cycle, derivation };
}

function checkPaging(
  scope: Scope,
  script: ScriptSyntax,
  column: Column,
  readings: Reading[],
  variables: Variable[],
): Paging {
  const { name, clauses } = script;
  for (const keyword of ONLY_FOR_ROWS) {
    const clause = clauses[keyword];
    if (clause) throw new Mistake(`a SERIES script has no rows to wait for or skip; remove ${keyword}`, clause.offset);
  }
  if (clauses.FRAMES && languageOf(script) !== "python") {
    throw new Mistake("FRAMES is for LANGUAGE python, which has DataFrames; remove it", clauses.FRAMES.offset);
  }
  if (readings.every(({ input }) => input.kind === "POINT")) {
    throw new Mistake("a SERIES script needs a variable that is not a POINT, to tell which pages to run", name.offset);
  }
  for (const [i, { lag, cycle }] of variables.entries()) {
    const offset = readings[i]?.syntax.options.OFFSET?.offset ?? name.offset;
    if (lag > 0 && !cycle) throw new Mistake("in a SERIES script, OFFSET needs a CYCLE; or use LOOK_BACK", offset);
  }
  return {
    page: scope.cycle(clauses.PAGE?.value ?? { text: "day", offset: name.offset }),
    lookBackMs: clauses.LOOK_BACK ? durationOf(clauses.LOOK_BACK.value) : 0,
    lookAheadMs: clauses.LOOK_AHEAD ? durationOf(clauses.LOOK_AHEAD.value) : 0,
    frames: clauses.FRAMES !== undefined,
    views: variables.map((variable) => viewOf(scope, column, variable)),
  };
}

export function checkScript(
  scope: Scope,
  script: ScriptSyntax,
  column: Column,
  readings: Reading[],
  variables: Variable[],
): Script {
  checkNames(script, readings);
  const ownPast = readings.find((reading) => offsetsOwnPast(reading, column));
  if (ownPast) {
    throw new Mistake("a script cannot read its own output; keep what it needs in `state`", ownPast.syntax.name.offset);
  }
  return {
    name: script.name.text,
    language: languageOf(script),
    source: script.code.text,
    outputs: script.outputs.map(({ name }) => column.template.columns.get(name.text) as Column),
    series: script.clauses.SERIES ? checkPaging(scope, script, column, readings, variables) : null,
  };
}
