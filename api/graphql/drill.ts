import type { DrillPage } from "../engine/diagnose/inspect/api.ts";
import { take } from "../engine/model/allowance.ts";
import { bytesOfValue } from "../engine/query/cells.ts";
import { MAX_DRILL_ROWS } from "../limits.ts";
import { builder } from "./builder.ts";
import { DerivationType } from "./derivation.ts";
import { checkFirst } from "./paging.ts";
import { rangeOf } from "./sample.ts";

const DrillVariableType = builder.objectRef<DrillPage["variables"][number]>("DrillVariable").implement({
  description: "A variable as the formula saw it, after its `OFFSET` and `DEFAULT`.",
  fields: (t) => ({
    name: t.exposeString("name", { description: "Its name in the formula." }),
    values: t.expose("values", { type: "Values", description: "Its value in each row, or null." }),
  }),
});

export const DrillPageType = builder.objectRef<DrillPage>("DrillPage").implement({
  description: "Rows of a derived stream, gaps included, as columns of equal length.",
  fields: (t) => ({
    times: t.expose("times", { type: "Times", description: "Each row's time, or its interval's start." }),
    result: t.expose("result", { type: "Values", description: "Each row's value; null is a gap." }),
    variables: t.expose("variables", { type: [DrillVariableType], description: "What the formula read." }),
    next: t.expose("next", { type: "Instant", nullable: true, description: "The next page's `from`, if any." }),
  }),
});

export const rowArguments = builder.args((t) => ({
  from: t.field({ type: "Instant", required: false, description: "The earliest row's time to give." }),
  to: t.field({ type: "Instant", required: false, description: "The first time to leave out." }),
  first: t.int({ defaultValue: 1000, description: `How many rows to give, at most ${MAX_DRILL_ROWS} in all.` }),
}));

builder.objectField(DerivationType, "drillInto", (t) =>
  t.field({
    type: DrillPageType,
    description: "Its rows with their variables, evaluated now from the stored inputs.",
    args: rowArguments,
    resolve({ stream }, { from, to, first }, { engine, spent }) {
      const columns = 1 + (stream.column.derivation?.variables.length ?? 0);
      take(spent, checkFirst(first, MAX_DRILL_ROWS, "MAX_DRILL_ROWS") * columns, bytesOfValue("DOUBLE", true));
      return engine.drillInto({ stream, range: rangeOf(from, to), first, taken: spent });
    },
  }),
);
