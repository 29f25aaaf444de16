// Random derived columns: drawn freely, again and again, until one is sound.
import { cycleOf, isCount, readingOf, readingsOf } from "./defaults.ts";
import type { Column, DerivedColumn, Fan, Formula, Hop, Rollup, Schema, Variable } from "./definitions.ts";
import { isDerived, isVia, templatesOf } from "./definitions.ts";
import { PLAIN, VARIABLE_NAMES, WITH_TEXT, withHistory, withLookups, withTime } from "./formulas.ts";
import { drawTime, type Scene } from "./scenes.ts";
import { isSound, typeRead } from "./soundness.ts";

export const FOLDERS = ["/north", "/north/east", "/northern"];

const ROLLUPS: Rollup[] = ["SUM", "AVG", "MIN", "MAX", "FIRST", "LAST"];
const COUNTS: Rollup[] = ["NONGAPCOUNT", "INTVLCOUNT", "GAPCOUNT"];
const FANS: Fan[] = ["SUM", "SUM", "AVG", "MIN", "MAX", "NONE", "CARDINALITYCOUNT", "NONNULLCARDINALITYCOUNT"];

export function drawRollup(scene: Scene, plain = ROLLUPS): Rollup {
  const special: Rollup[] = [
    ...(scene.has("holds") ? (["TWA", "INTEGRAL"] as const) : []),
    ...(scene.has("delta") ? (["DELTA", "DELTA"] as const) : []),
    ...(scene.has("extremeTimes") ? (["MIN_TIME", "MAX_TIME"] as const) : []),
  ];
  return scene.pick(special.length > 0 && scene.chance(0.7) ? special : plain);
}

function hopsFrom(schema: Schema, here: string): Hop[] {
  return schema.flatMap(({ template, name: link, references }): Hop[] => [
    ...(references === here ? [{ kind: "reverse" as const, template, link }] : []),
    ...(references && template === here ? [{ kind: "forward" as const, template: references, link }] : []),
  ]);
}

function drawPath(scene: Scene, schema: Schema, origin: string): Hop[] {
  const template = scene.pick(templatesOf(schema));
  if (scene.uses("folders", 0.5)) return [{ kind: "all", template, folder: scene.maybe(0.6, FOLDERS) }];
  if (scene.chance(0.3)) return [];
  if (scene.chance(0.12)) return [{ kind: "fixed", template, id: "1" }];
  const path: Hop[] = [];
  for (let left = scene.pick([1, 1, 1, 1, 2, 3]); left > 0; left--) {
    path.push(scene.pick(hopsFrom(schema, path.at(-1)?.template ?? origin)));
  }
  return path;
}

/** Derived columns read only those whose names sort earlier, so that no edit makes a loop of columns. */
function drawSource(scene: Scene, schema: Schema, column: Column, name: string): Variable {
  const path = drawPath(scene, schema, column.template);
  const there = schema.filter(({ template }) => template === (path.at(-1)?.template ?? column.template));
  const values = there.filter((each) => !each.references && (!isDerived(each) || each.name < column.name));
  const numericLinks = there.filter((each) => each.references && each.type === "LONG" && !each.kind);
  const favoured = values.filter((each) => isDerived(each) || each.counter || each.kind === "POINT");
  const input = scene.pick([...values, ...values, ...favoured, ...favoured, ...numericLinks]);
  return {
    name,
    path,
    stream: input.name,
    cycle: input.kind === "POINT" ? undefined : scene.maybe(scene.has("windowEnds") ? 0.5 : 0.25, scene.cycles),
  };
}

function addOptions(scene: Scene, schema: Schema, column: Column, variable: Variable) {
  const reading = () => readingOf(schema, column, variable);
  const { input, role, cycle, inputCycle } = reading();
  const mayHaveSeveral = variable.path.some(({ kind }) => kind === "reverse" || kind === "all");
  variable.fan = scene.maybe(mayHaveSeveral ? 0.95 : isVia(variable) ? 0.25 : 0, FANS);
  if (inputCycle && isVia(variable) && scene.uses("shares", 0.8)) {
    Object.assign(variable, {
      fan: "SUM",
      fill: false,
      function: "SUM",
      spread: scene.maybe(0.6, [true, true, false]),
    });
    variable.filter = scene.uses("filters", 0.6) ? scene.pick(scene.filters) : undefined;
    variable.lag = scene.uses("offset", 0.5) ? 1 : undefined;
    return;
  }
  variable.requireAll = scene.maybe(/SUM|AVG|MIN|MAX/.test(`${variable.fan}`) ? 0.25 : 0, [true]);
  if (scene.uses("default", 0.5)) variable.default = typeRead(reading()) === "text" ? "idle" : scene.pick([0, 7, -2.5]);
  if (input.kind === "POINT") return;

  variable.fill = scene.maybe(variable.fan === "SUM" ? 0.8 : 0.5, [true, false]);
  if (scene.uses("windowEnds", 0.4)) variable.fill = true;
  const hasMaxAge = scene.uses("maxAge", 0.6);
  if (hasMaxAge) variable.maxAgeMs = scene.pick(scene.durationsMs);
  if (hasMaxAge && !reading().fill && scene.chance(0.7)) variable.fill = true;
  if (role === "own past" || scene.uses("offset", 0.5)) variable.lag = scene.pick([1, 1, 2, 3]);
  if (role === "own past") return;

  if (scene.uses("filters", 0.6)) variable.filter = scene.pick(scene.filters);
  if (cycle && variable.fan !== "CARDINALITYCOUNT" && (!reading().function || scene.chance(0.6))) {
    const plain: Rollup[] = [...ROLLUPS, ...COUNTS.slice(0, inputCycle ? 3 : 1), "SUM"];
    const counts = plain.filter(isCount);
    variable.function = input.references ? "LAST" : drawRollup(scene, scene.uses("counts", 0.7) ? counts : plain);
  }
  if (reading().function === "DELTA") variable.spread = scene.maybe(0.4, [true, false]);
}

function drawFormula(scene: Scene, takes: string[]): Formula | undefined {
  const fitting = (formulas: Formula[]) => formulas.filter((each) => each.takes.join() === takes.join());
  const special = [
    scene.has("history") ? withHistory(scene.pick(scene.cycles), scene.pick(scene.durationsMs)) : [],
    scene.has("time") ? withTime(scene.pick(scene.filters)) : [],
    scene.has("lookups") ? withLookups(scene.pick(scene.durationsMs)) : [],
    scene.uses("text", takes.includes("text") ? 1 : 0.3) ? WITH_TEXT : [],
  ]
    .map(fitting)
    .filter((family) => family.length > 0);
  const isSpecial = special.length > 0 && (takes.includes("text") || scene.chance(0.8));
  return scene.pick(isSpecial ? scene.pick(special) : fitting(PLAIN));
}

function drawVariables(scene: Scene, schema: Schema, column: DerivedColumn) {
  const { variables } = column.derivation;
  variables.push(
    ...VARIABLE_NAMES.slice(0, scene.pick([1, 1, 1, 2, 2, 2, 3])).map((name) =>
      drawSource(scene, schema, column, name),
    ),
  );
  const whole = [...schema, column];
  const treeHops = hopsFrom(schema, column.template).filter((hop) => hop.template === column.template);
  const last = variables.length - 1;
  if (scene.uses("ownPast", last > 0 ? 0.8 : 0.3)) {
    variables[last] = { name: VARIABLE_NAMES[last], path: [], stream: column.name };
  } else if (last > 0 && treeHops.length > 0 && scene.chance(0.5)) {
    column.kind ??= cycleOf(whole, column) ?? "REGULAR";
    variables[1] = { name: VARIABLE_NAMES[1], path: [scene.pick(treeHops)], stream: column.name };
  }
  for (const variable of variables) addOptions(scene, whole, column, variable);
}

function attempt(scene: Scene, schema: Schema, template: string, name: string, isKicker: boolean) {
  const untilNow = !isKicker && scene.uses("untilNow", 0.6);
  const hasStart = isKicker || (untilNow && (scene.has("points") || scene.has("ownPast")));
  // In a regular stream, a variable with windows has its samples at their ends.
  const kind = scene.uses("windowEnds", 0.8) ? "REGULAR" : scene.maybe(0.6, [...scene.cycles, "REGULAR", "REGULAR"]);
  const column: DerivedColumn = {
    template,
    name,
    type: "DOUBLE",
    kind: scene.uses("points", 0.25) ? "POINT" : kind,
    rollup: scene.chance(0.3) ? drawRollup(scene) : undefined,
    min: scene.uses("bounds", 0.5) ? scene.pick([0, 1, -0.4137]) : undefined,
    max: scene.uses("bounds", 0.5) ? scene.pick([4, 3.0137, 30.137]) : undefined,
    derivation: {
      formula: PLAIN[0],
      variables: [],
      allowNulls: !isKicker && scene.chance(0.5),
      arrival: scene.maybe(isKicker || untilNow ? 0 : 0.4, ["ANY_ARRIVE", "ANY_ARRIVE", "ALL_ARRIVE"]),
      effective: scene.uses("effective", 0.6) || (hasStart && scene.chance(0.7)) ? drawTime(scene) : undefined,
      untilNow,
    },
  };
  if (!isKicker) drawVariables(scene, schema, column);
  const formula = drawFormula(scene, readingsOf([...schema, column], column).map(typeRead));
  if (!formula) return undefined;
  column.derivation.formula = formula;
  column.type = formula.gives === "text" ? "STRING" : "DOUBLE";
  return isSound([...schema, column], {}) ? column : undefined;
}

/** `schema` must be sound, and must not hold the column or any that reads it. */
export function drawColumn(scene: Scene, schema: Schema, template: string, name: string): DerivedColumn {
  const isKicker = scene.uses("kickers", name === "d0" ? 0.8 : 0.1);
  for (;;) {
    const column = attempt(scene, schema, template, name, isKicker);
    if (column) return column;
  }
}
