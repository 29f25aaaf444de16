import { assemble, run } from "../../core-wasm/formula.ts";
import { newColumn, scratch } from "../../core-wasm/host.ts";

/** What one operation of a formula gives in one row. */
export function computed(op: string, a: number, b = 0): number {
  return scratch(() => {
    const output = newColumn(1);
    run(assemble([{ op, operands: [Float64Array.of(a), b], output }]), 0, 1);
    return output[0];
  });
}
