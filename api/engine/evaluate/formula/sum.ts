// `sum` of more than two numbers, which is rounded once, not after each addition.
import { asColumn } from "../../../../core-wasm/formula.ts";
import { addRows, newSums, totalsOf } from "../../../../core-wasm/sums.ts";
import type { HostStep } from "./host-step.ts";

export const sum: HostStep = (operands, { times: { length } }) => {
  const sums = newSums(length);
  for (const operand of operands) addRows(sums, asColumn(operand, length), "spread");
  return totalsOf(sums);
};
