import type { Column, Variable } from "./definitions.ts";

/** Whether it reads its own column on its own component. The checks let that pass only with an `OFFSET`. */
export const readsOwnPast = (column: Column, { input, path }: Pick<Variable, "input" | "path">): boolean =>
  input.id === column.id && path.length === 0;
