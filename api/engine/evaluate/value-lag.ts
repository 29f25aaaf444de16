// An OFFSET on a variable with no windows, which counts the variable's earlier values.
import { concatenate, dropGaps, NO_CELLS, shifted } from "../../../core-wasm/samples.ts";
import { combineInto, gather } from "../../../core-wasm/windows.ts";
import type { Variable } from "../../language/definitions.ts";
import { isText } from "../../language/value-types.ts";
import { alwaysHasValue } from "../model/traits.ts";
import type { Binding } from "./bindings.ts";
import type { Carry } from "./formula/carry.ts";
import type { Page } from "./page.ts";
import { sampledRows } from "./rows.ts";

/** The values to count. A filled variable has a value in every row, so only its own rows give one. */
export async function countedValues(page: Page, binding: Binding, times: Float64Array, values: Float64Array) {
  if (!binding.variable.fillForward) return values;
  const ownRows: Float64Array[] = [];
  for (let from = times[0] as number, to = (times.at(-1) as number) + 1; from < to; ) {
    const rows = await sampledRows({ ...page, range: { from, to } }, [binding], [], false);
    ownRows.push(rows.times);
    from = rows.to;
  }
  const own = concatenate(ownRows);
  return gather(own, gather(times, values, own, "own"), times, "own");
}

/** For a slice of rows. It advances the carry. */
export function laggedValues(
  variable: Variable,
  carry: Carry,
  times: Float64Array,
  values: Float64Array,
  counted: Float64Array,
) {
  const key = `offset ${variable.name}`;
  const before = carry.get(key) ?? { times: NO_CELLS, values: NO_CELLS };
  const all = dropGaps({ times: concatenate([before.times, times]), values: concatenate([before.values, counted]) });
  // A filled row counts back from the value that it holds; any other from the last one before it.
  const back = variable.fillForward ? variable.lag : variable.lag - 1;
  if (all.times.length > 0) {
    const holdsText = isText(variable.input.type) && !alwaysHasValue(variable);
    carry.set(key, { times: all.times.slice(-back - 1), values: all.values.slice(-back - 1), isText: holdsText });
  }
  const from = shifted(all.times.subarray(back), variable.fillForward ? 0 : 1);
  const lagged = concatenate([gather(from, all.values, times, "ownOrEarlier")]);
  if (!variable.fillForward) return lagged;
  return combineInto(lagged, "unmask", combineInto(concatenate([values]).fill(0), "count", values));
}
