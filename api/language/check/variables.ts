// A variable's options, with their defaults.
import { type Cycle, meanLengthMs } from "../../time/cycles.ts";
import type { Column, Fan, RollupFunction, Variable } from "../definitions.ts";
import { type FormulaType, formulaTypeOf } from "../formula/formula.ts";
import { Mistake } from "../mistakes.ts";
import { ROLLUPS, rollupOf } from "./rollups.ts";
import type { Reading } from "./sources.ts";
import { cycleNamed, fanNamed } from "./words.ts";
import { checkWindowZone } from "./zones.ts";

const isShorter = (a: Cycle, b: Cycle): boolean => meanLengthMs(a) < meanLengthMs(b);

const countsMembers = (fan: Fan): boolean => fan === "CARDINALITYCOUNT" || fan === "NONNULLCARDINALITYCOUNT";

/** The type that a formula sees. */
export const typeOfVariable = (variable: Variable): FormulaType =>
  countsMembers(variable.fan) || ROLLUPS[variable.function].counts ? "number" : formulaTypeOf(variable.input.type);

export function checkVariable(reading: Reading, output: Column): Variable {
  const { syntax, path, input } = reading;
  const { FUNCTION, FAN, REQUIRE_ALL } = syntax.options;
  const cycle = windowsOf(reading, output);
  if (cycle) checkWindowZone(syntax.name, cycle, output.template, input.template);
  const stated = FUNCTION ? rollupOf(FUNCTION.value, input) : input.rollup;
  const fan = FAN ? fanNamed(FAN.value) : "NONE";
  const fillForward = fillsForward(reading, stated, fan);
  const rollup = fan === "CARDINALITYCOUNT" ? "LAST" : functionOf(reading, cycle, stated, fillForward);
  const variable: Variable = {
    name: syntax.name.text,
    path,
    input,
    cycle,
    function: rollup,
    splits: rollup !== "LAST" && cycle !== null && isFiner(input, cycle),
    amount: stated !== null && ROLLUPS[stated].amount,
    fan,
    requireAll: Boolean(REQUIRE_ALL),
    fillForward,
    perMs: null,
    maxAgeMs: null,
    lag: 0,
    filter: null,
    default: null,
  };
  if (FAN && fan !== "NONE" && typeOfVariable(variable) !== "number") {
    const message = `FAN ${fan} needs numbers, but \`${input.name}\` is ${input.type}; derive a number from it first`;
    throw new Mistake(message, FAN.value.offset);
  }
  return variable;
}

/** Whether a window can hold several of the input's samples. */
const isFiner = (input: Column, window: Cycle): boolean => !input.cycle || isShorter(input.cycle, window);

function windowsOf({ syntax, input }: Reading, output: Column): Cycle | null {
  const written = syntax.options.CYCLE?.value;
  if (!written) {
    if (!output.cycle || !input.cycle) return output.cycle ?? input.cycle;
    return isShorter(output.cycle, input.cycle) ? input.cycle : output.cycle;
  }
  const cycle = cycleNamed(written);
  if (output.cycle && isShorter(cycle, output.cycle)) {
    throw new Mistake(
      `CYCLE '${cycle.name}' is shorter than the '${output.cycle.name}' of \`${output.name}\`; ` +
        `remove it, or derive a column by '${cycle.name}' and roll that up`,
      written.offset,
    );
  }
  return cycle;
}

function fillsForward({ syntax, input }: Reading, stated: RollupFunction | null, fan: Fan): boolean {
  const { FILL_FORWARD, NO_FILL_FORWARD } = syntax.options;
  if (FILL_FORWARD || NO_FILL_FORWARD) return Boolean(FILL_FORWARD);
  if (fan === "SUM" && !stated) {
    throw new Mistake(
      `is \`${input.name}\` an amount or a level? Give \`${syntax.name.text}\` NO_FILL_FORWARD for an amount (kWh), or ` +
        `FILL_FORWARD for a level (kW), whose last value stands in for a silent member; or give \`${input.name}\` a ROLLUP`,
      syntax.name.offset,
    );
  }
  const isVia = syntax.source.kind === "chain" || syntax.source.kind === "select";
  return isVia && !(stated && ROLLUPS[stated].amount);
}

function functionOf(
  { syntax, input }: Reading,
  cycle: Cycle | null,
  stated: RollupFunction | null,
  fillForward: boolean,
): RollupFunction {
  const { name, options } = syntax;
  if (!cycle) {
    if (!options.FUNCTION || stated === "LAST") return "LAST";
    const message = `FUNCTION ${stated} needs windows; give \`${name.text}\` a CYCLE, or the column INTERVAL BASE_CYCLE`;
    throw new Mistake(message, options.FUNCTION.offset);
  }
  if (!isFiner(input, cycle)) return stated && ROLLUPS[stated].counts ? stated : "LAST";
  if (stated) return stated;
  if (!input.cycle && fillForward) return "LAST";
  throw new Mistake(
    `one '${cycle.name}' can hold several samples of \`${input.name}\`; give \`${name.text}\` a FUNCTION such as SUM, ` +
      `AVG or LAST${input.cycle ? "" : ", or FILL_FORWARD"}, or give \`${input.name}\` a ROLLUP`,
    name.offset,
  );
}
