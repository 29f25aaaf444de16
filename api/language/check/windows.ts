// A variable's windows, the function over each, and how many of them it goes back.
import { MAX_OFFSET } from "../../limits.ts";
import { type Cycle, meanLengthMs } from "../../time/cycles.ts";
import type { Column, RollupFunction } from "../definitions.ts";
import { Mistake } from "../mistakes.ts";
import { checkSpan, wholeNumberOf } from "./literals.ts";
import { ROLLUPS } from "./rollups.ts";
import type { CalendarNames } from "./scope.ts";
import type { Reading } from "./sources.ts";

const isShorter = (a: Cycle, b: Cycle): boolean => meanLengthMs(a) < meanLengthMs(b);

/** Whether a window can hold several of the input's samples. */
export const isFiner = (input: Column, window: Cycle): boolean => !input.cycle || isShorter(input.cycle, window);

export function windowsOf(scope: CalendarNames, { syntax, input }: Reading, output: Column): Cycle | null {
  if (input.kind === "POINT") return null;
  const written = syntax.options.CYCLE?.value;
  if (!written) {
    if (!output.cycle || !input.cycle) return output.cycle ?? input.cycle;
    return isShorter(output.cycle, input.cycle) ? input.cycle : output.cycle;
  }
  const cycle = scope.cycle(written);
  if (output.cycle && isShorter(cycle, output.cycle)) {
    throw new Mistake(
      `CYCLE '${cycle.name}' is shorter than the '${output.cycle.name}' of \`${output.name}\`; ` +
        `remove it, or derive a column by '${cycle.name}' and roll that up`,
      written.offset,
    );
  }
  return cycle;
}

export function functionOf(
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
  if (input.cycle && !isFiner(input, cycle)) {
    // An interval holds for its own length, so its TWA has a value in each shorter window that it covers.
    if (stated === "TWA" && isShorter(cycle, input.cycle)) return stated;
    return stated && ROLLUPS[stated].gives !== "value" ? stated : "LAST";
  }
  if (stated) return stated;
  if (!input.cycle && fillForward) return "LAST";
  throw new Mistake(
    `one '${cycle.name}' can hold several samples of \`${input.name}\`; give \`${name.text}\` a FUNCTION such as SUM, ` +
      `AVG or LAST${input.cycle ? "" : ", or FILL_FORWARD"}, or give \`${input.name}\` a ROLLUP`,
    name.offset,
  );
}

export function lagOf({ syntax }: Reading, cycle: Cycle | null): number {
  const written = syntax.options.OFFSET?.value;
  if (!written) return 0;
  const lag = -wholeNumberOf(written, -MAX_OFFSET, -1);
  if (cycle) checkSpan(`OFFSET -${lag} by the '${cycle.name}'`, lag * meanLengthMs(cycle), written.offset);
  return lag;
}
