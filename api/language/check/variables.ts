// A variable's options, with their defaults.
import type { Column, Fan, RollupFunction, Variable } from "../definitions.ts";
import { formulaTypeOf } from "../formula/formula.ts";
import { Mistake } from "../mistakes.ts";
import { defaultOf, typeOfVariable } from "./defaults.ts";
import { durationOf } from "./literals.ts";
import { ROLLUPS, rollupOf, type StatedRollup } from "./rollups.ts";
import type { CalendarNames } from "./scope.ts";
import { offsetsOwnPast, type Reading } from "./sources.ts";
import { spreadOf } from "./spreading.ts";
import { functionOf, isFiner, lagOf, windowsOf } from "./windows.ts";
import { fanNamed } from "./words.ts";
import { checkWindowZone } from "./zones.ts";

const NOT_FOR_POINTS = ["CYCLE", "FUNCTION", "FILL_FORWARD", "MAX_AGE", "OFFSET", "TIME_FILTER"] as const;

export function checkVariable(scope: CalendarNames, reading: Reading, output: Column): Variable {
  const { syntax, path, input } = reading;
  const { FAN, REQUIRE_ALL, MAX_AGE, TIME_FILTER, DEFAULT } = syntax.options;
  if (input.kind === "POINT") refuseOptionsOverTime(reading);
  const cycle = windowsOf(scope, reading, output);
  if (cycle) checkWindowZone(syntax.name, cycle, output.template, input.template);
  if (TIME_FILTER && !cycle && offsetsOwnPast(reading, output)) {
    const message = `\`${output.name}\` reads its own earlier rows, which take no TIME_FILTER; use inFilter in the formula`;
    throw new Mistake(message, TIME_FILTER.offset);
  }
  const { rollup: stated, rollupPerMs } = statedRollup(scope, reading);
  const fan = FAN ? fanNamed(FAN.value) : "NONE";
  const fillForward = input.kind !== "POINT" && fillsForward(reading, stated, fan);
  const rollup = fan === "CARDINALITYCOUNT" ? "LAST" : functionOf(reading, cycle, stated, fillForward);
  const spread = spreadOf(reading, output, { function: rollup, stated, fan, fillForward });
  const variable: Variable = {
    name: syntax.name.text,
    path,
    input,
    cycle,
    function: spread === "intervals" ? "SUM" : rollup,
    lastByDefault: cycle !== null && !input.cycle && stated === null && fan !== "CARDINALITYCOUNT",
    splits: spread !== null || (rollup !== "LAST" && cycle !== null && isFiner(input, cycle)),
    spread,
    saysSpread: Boolean(syntax.options.SPREAD),
    amount: spread !== null || (stated !== null && ROLLUPS[stated].amount),
    fan,
    requireAll: Boolean(REQUIRE_ALL),
    fillForward,
    perMs: rollup === "INTEGRAL" ? rollupPerMs : null,
    maxAgeMs: MAX_AGE ? durationOf(MAX_AGE.value) : null,
    agesByClock: false,
    lag: lagOf(reading, cycle),
    filter: TIME_FILTER ? scope.filter(TIME_FILTER.value) : null,
    default: null,
  };
  if (FAN && fan !== "NONE" && formulaTypeOf(typeOfVariable(variable)) !== "number") {
    const message = `FAN ${fan} needs numbers, but \`${input.name}\` is ${input.type}; derive a number from it first`;
    throw new Mistake(message, FAN.value.offset);
  }
  if (DEFAULT) variable.default = defaultOf(DEFAULT.value, variable, output);
  return variable;
}

function refuseOptionsOverTime({ syntax, input }: Reading): void {
  for (const keyword of NOT_FOR_POINTS) {
    const option = syntax.options[keyword];
    if (!option) continue;
    throw new Mistake(
      `\`${input.name}\` is a POINT, which has its value at all times; remove ${keyword}`,
      option.offset,
    );
  }
}

function statedRollup(scope: CalendarNames, { syntax, input }: Reading): StatedRollup {
  const { FUNCTION, PER } = syntax.options;
  if (FUNCTION) return rollupOf(scope, FUNCTION.value, PER?.value, input);
  return input.kind === "POINT" ? { rollup: null, rollupPerMs: null } : input;
}

function fillsForward({ syntax, input }: Reading, stated: RollupFunction | null, fan: Fan): boolean {
  const { FILL_FORWARD, NO_FILL_FORWARD, TIME_FILTER } = syntax.options;
  if (FILL_FORWARD || NO_FILL_FORWARD) return Boolean(FILL_FORWARD);
  if (fan === "SUM" && !stated) {
    throw new Mistake(
      `is \`${input.name}\` an amount or a level? Give \`${syntax.name.text}\` NO_FILL_FORWARD for an amount (kWh), or ` +
        `FILL_FORWARD for a level (kW), whose last value stands in for a silent member; or give \`${input.name}\` a ROLLUP`,
      syntax.name.offset,
    );
  }
  const isVia = syntax.source.kind === "chain" || syntax.source.kind === "select";
  return isVia && !TIME_FILTER && !(stated && ROLLUPS[stated].amount);
}
