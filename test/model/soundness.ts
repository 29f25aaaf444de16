// The definitions that scripts may use: those that are accepted, have a stated meaning, and can be compared.
import { BUILT_IN, followsCalendar, isShorter, meanMs } from "./cycles.ts";
import { cycleOf, givesTime, isCount, isHeld, type Reading, readingOf, readingsOf } from "./defaults.ts";
import type { Column, DerivedColumn, FormulaType, Schema, Variable, Zones } from "./definitions.ts";
import { isDerived, isVia, precedentsOf, templatesOf } from "./definitions.ts";
import { DAY } from "./spans.ts";

const typeOf = (column: Column): FormulaType => (column.type === "STRING" ? "text" : "number");

export const typeRead = (reading: Reading) =>
  isCount(reading.function) || reading.fan.endsWith("COUNT") ? "number" : typeOf(reading.input);

/** Whether it is true of the column or of any that it reads, however indirectly. */
const inherits = (schema: Schema, column: Column, test: (column: Column) => boolean): boolean =>
  test(column) || readingsOf(schema, column).some(({ input }) => input !== column && inherits(schema, input, test));

const formulaOf = (column: Column) => column.derivation?.formula.text ?? "";

/** Whether it may give numbers that are not short decimals, from inputs that are. */
const givesLongNumbers = (schema: Schema, column: Column) =>
  /\/|a \* b|Avg/.test(formulaOf(column)) ||
  readingsOf(schema, column).some((reading) => reading.function === "AVG" || reading.fan === "AVG");

/** Whether it adds up numbers that may not be short decimals, so that the last digit may be one off. */
function addsLongNumbers(schema: Schema, column: Column): boolean {
  const readings = readingsOf(schema, column);
  const isLong = ({ input }: Reading) => inherits(schema, input, (each) => givesLongNumbers(schema, each));
  const adds = (name: string | undefined) => /SUM|AVG|DELTA/.test(`${name}`);
  if (/ [+-] |Sum|Avg|delta/.test(formulaOf(column)) && (givesLongNumbers(schema, column) || readings.some(isLong)))
    return true;
  return readings.some(
    (reading) =>
      (adds(reading.function) && isLong(reading)) ||
      (adds(reading.fan) && (isLong(reading) || reading.function === "AVG")),
  );
}

/** Whether its last bits depend on arithmetic that the rules leave open. */
export const isInexact = (schema: Schema, column: Column) =>
  inherits(
    schema,
    column,
    (each) =>
      each.derivation?.formula.isInexact === true ||
      addsLongNumbers(schema, each) ||
      readingsOf(schema, each).some(
        (reading) => isHeld(reading.function) || reading.spreadsSteps || reading.sharesIntervals,
      ),
  );

/** Times are so large that a difference in their last bits would swamp other values. */
const readsTimes = (schema: Schema, column: Column) =>
  inherits(schema, column, (each) => readingsOf(schema, each).some((reading) => givesTime(reading.function)));

const needsNumbers = (rollup: string | undefined) => rollup !== undefined && !/FIRST|LAST|COUNT/.test(rollup);

function hasSoundOptions(schema: Schema, column: Column, variable: Variable): boolean {
  const reading = readingOf(schema, column, variable);
  const { input, inputCycle, cycle, function: rollup, fan, fill, maxAgeMs, lag, filter } = reading;
  if (reading.default !== undefined && (typeof reading.default === "string") !== (typeRead(reading) === "text")) {
    return false;
  }
  if (variable.requireAll && (fan === "NONE" || fan.endsWith("COUNT"))) return false;
  if (variable.spread && !reading.spreadsSteps && !reading.sharesIntervals) return false;
  if (variable.fan && variable.path.length === 0) return false;
  if (typeOf(input) === "text" && (needsNumbers(variable.function) || (fan !== "NONE" && needsNumbers(fan)))) {
    return false;
  }
  if (input.references && (!variable.path.length || variable.function !== (cycle && "LAST"))) return false;
  if (input.kind === "POINT") {
    if (input === column && !isVia(variable)) return false;
    return [variable.cycle, variable.function, variable.fill, maxAgeMs, lag, filter].every((x) => x === undefined);
  }
  if (maxAgeMs && (isCount(rollup) || !(fill || reading.spreadsSteps || (isHeld(rollup) && !inputCycle)))) return false;
  if (reading.role === "own past") {
    const isPlain = !variable.cycle && !variable.function && !filter && rollup === "LAST" && column.kind !== "POINT";
    return isPlain && lag !== undefined && (cycle !== undefined || !fill);
  }
  // On a loop across times, a step or a hold could read a row that reads it in turn.
  if (input === column && (!isVia(variable) || !column.kind || isHeld(rollup) || rollup === "DELTA")) return false;

  const isTooShort = [inputCycle, cycleOf(schema, column)].some((each) => each && cycle && isShorter(cycle, each));
  const countsIntervals = rollup === "INTVLCOUNT" || rollup === "GAPCOUNT";
  const guessesFill = fan === "SUM" && !variable.function && !input.rollup && variable.fill === undefined;
  const takesFunction = cycle !== undefined && fan !== "CARDINALITYCOUNT";
  if (!rollup || isTooShort || guessesFill) return false;
  return (inputCycle !== undefined || !countsIntervals) && (takesFunction || !variable.function);
}

function hasRows(schema: Schema, column: DerivedColumn): boolean {
  const { variables, formula, untilNow, effective, allowNulls, arrival } = column.derivation;
  const cycle = cycleOf(schema, column);
  if (formula.needs && !cycle) return false;
  if (formula.needs === "whole days" && !(cycle && BUILT_IN.includes(cycle) && followsCalendar(cycle))) return false;
  if (variables.length === 0) return cycle !== undefined && !untilNow && !allowNulls && !arrival;
  if (untilNow && arrival) return false;
  if (readingsOf(schema, column).some(({ role }) => role === "ordinary")) return true;
  return typeof column.kind === "object" && untilNow === true && effective !== undefined;
}

function isSoundColumn(schema: Schema, column: DerivedColumn): boolean {
  const { formula, variables } = column.derivation;
  const isBrittle = formula.isBrittle || [column.min, column.max].some(Number.isInteger);
  return (
    variables.every((variable) => hasSoundOptions(schema, column, variable)) &&
    readingsOf(schema, column).map(typeRead).join() === formula.takes.join() &&
    formula.gives === typeOf(column) &&
    (formula.gives === "number" || (column.min ?? column.max) === undefined) &&
    hasRows(schema, column) &&
    !(isInexact(schema, column) && (isBrittle || readsTimes(schema, column)))
  );
}

/** Whether the column reads days of another table's zone, so that its own table has to name one. */
export const lacksZone = (schema: Schema, zones: Zones, column: Column) =>
  !zones[column.template] &&
  readingsOf(schema, column).some(
    ({ cycle, input }) => cycle && !cycle.zone && meanMs(cycle) >= DAY && (zones[input.template] ?? "UTC") !== "UTC",
  );

export function isSound(schema: Schema, zones: Zones): boolean {
  const isComplete = (column: Column) =>
    !precedentsOf(schema, column).includes(undefined) &&
    templatesOf(schema).includes(column.references ?? column.template);
  const suitsRollup = ({ rollup, kind, type }: Column) =>
    !(rollup && kind === "POINT") && !(type === "STRING" && needsNumbers(rollup));
  return (
    schema.every((column) => isComplete(column) && suitsRollup(column)) &&
    schema.filter(isDerived).every((column) => isSoundColumn(schema, column) && !lacksZone(schema, zones, column))
  );
}
