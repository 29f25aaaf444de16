import assert from "node:assert";
import { kernels, newBytes, newColumn, pointerTo } from "./host.ts";

const core = kernels<{
  groupRows(
    a: number,
    b: number,
    c: number,
    count: number,
    slots: number,
    slotBits: number,
    firsts: number,
    out: number,
  ): number;
}>();

export interface Groups {
  /** Each row's group, numbered from 0. */
  groups: Float64Array;
  /** Each group's first row. */
  firstRows: Int32Array;
}

/** Groups the rows whose cells have the same bits, in one to three columns. */
export function groupRows(columns: readonly Float64Array[]): Groups {
  const [a, b = a, c = a] = columns.map(pointerTo);
  assert(a !== undefined && columns.length <= 3, "rows are grouped by one to three columns");
  const { length } = columns[0] as Float64Array;
  const slotBits = Math.ceil(Math.log2(1.5 * length + 2));
  const groups = newColumn(length);
  const firsts = newBytes(4 * length);
  const slots = newBytes(4 << slotBits).byteOffset;
  const count = core.groupRows(
    a,
    b as number,
    c as number,
    length,
    slots,
    slotBits,
    firsts.byteOffset,
    groups.byteOffset,
  );
  return { groups, firstRows: new Int32Array(firsts.buffer, firsts.byteOffset, count) };
}
