// How far a change to a stream's samples reaches into a variable's values.
import { TextPool } from "../../../core-wasm/pool.ts";
import type { Variable } from "../../language/definitions.ts";
import { type Grid, INSTANTS, longestLengthMs, widen } from "../../time/grid.ts";
import type { Range } from "../../time/ranges.ts";
import { type Input, sampleFrom } from "./input.ts";
import { isCount } from "./rollups.ts";

export const needsNeighbours = (variable: Variable): boolean => variable.fillForward && !isCount(variable);

/** The times that the changed samples have a say in: their own, and with filling those up to the next sample. */
export async function influenceOf(input: Input, changed: Range): Promise<Range> {
  const { variable } = input;
  // A rolled-up window fills up to the next window with a sample, which may lie past its own later samples.
  const pastWindow = variable.cycle && variable.function !== "LAST" ? longestLengthMs(variable.cycle) : 0;
  const last = needsNeighbours(variable)
    ? await sampleFrom(input, changed.to + pastWindow, new TextPool())
    : changed.to - 1;
  return { from: changed.from, to: input.grid.endOf(last) };
}

/** A sample this near to a link may share a window with it. */
export const linkSlackMs = ({ cycle }: Variable, regularOutput: boolean): number =>
  cycle ? longestLengthMs(cycle) * (regularOutput ? 2 : 1) : 0;

/** The rows that read the variable in a range of time. A regular output also has a row at the range's end. */
export function rowsReading(output: Grid, windows: Grid, range: Range): Range {
  const { from, to } = widen(windows, range);
  return output === INSTANTS ? { from, to: to + 1 } : { from: output.startOf(from), to };
}
