import type { WriteResult } from "../engine/model/nouns.ts";
import { Refusal } from "../errors.ts";
import { builder } from "./builder.ts";
import { makeRoomForRows } from "./room.ts";
import { rangeOf } from "./sample.ts";
import { spelledRowTimes, spelledTimes } from "./spelled-times.ts";
import { StreamRefInput } from "./stream.ts";

const SeriesInput = builder.inputType("SeriesInput", {
  description: "Samples for one stream. Give `times`, or `start`, or neither to write one value now.",
  fields: (t) => ({
    ref: t.field({
      type: StreamRefInput,
      description: "The stream. The first write creates its component, unless `AUTO_CREATE` is off.",
    }),
    times: t.field({ type: "Times", required: false, description: "A time for each value, in any order." }),
    start: t.field({ type: "Instant", required: false, description: "The first of consecutive intervals." }),
    skipNulls: t.boolean({ required: false, description: "Has a null leave the stored sample as it is." }),
    values: t.field({
      type: "Values",
      description: "Null removes a sample; on a regular link it means linked to nothing.",
    }),
  }),
});

const ColumnInput = builder.inputType("ColumnInput", {
  description: "One stream's values in a table of rows.",
  fields: (t) => ({
    stream: t.string({ description: "The stream's name." }),
    values: t.field({ type: "Values", description: "One for each row. A null is skipped." }),
  }),
});

const WAIT = {
  required: false,
  description:
    "Waits at most this long for what depends on the write, at any depth. It does not wait for a `SCHEDULE`.",
} as const;

function checkWait(waitMs: number | null = null): number | null {
  if ((waitMs ?? 0) < 0) throw new Refusal("BAD_VALUE", `\`waitMs\` is ${waitMs}. Give 0 or more.`);
  return waitMs;
}

const SamplesResult = builder.objectRef<WriteResult>("SamplesResult").implement({
  description: "What writing or deleting samples did.",
  fields: (t) => ({
    count: t.exposeInt("count", { description: "How many were written or deleted." }),
    overwritten: t.int({
      description:
        "How many values of `ROLLUP SUM` streams were lost because `SNAP`, or the lack of a time, put a different " +
        "one into their interval. A value that an earlier write stored counts too.",
      resolve: ({ overwritten }) => overwritten?.count ?? 0,
    }),
    warning: t.string({
      nullable: true,
      description: "The first value that `overwritten` counts, and the remedy.",
      resolve: ({ overwritten }) => overwritten?.warning,
    }),
    settled: t.exposeBoolean("settled", {
      nullable: true,
      description:
        "With `waitMs`: whether the write's dependents were derived in that time. The write stands either way.",
    }),
  }),
});

builder.mutationFields((t) => ({
  samplesWrite: t.field({
    type: SamplesResult,
    description: "Stores samples, replacing any at the same times, and re-derives what they touch.",
    args: {
      series: t.arg({ type: [SeriesInput], description: "Of two samples at one time, the last wins." }),
      waitMs: t.arg.int(WAIT),
    },
    resolve: (_, { series, waitMs }, { engine, rawVariables }, info) =>
      engine.writeSamples(series, { waitMs: checkWait(waitMs), isSpelled: spelledTimes(info, rawVariables) }),
  }),
  rowsWrite: t.field({
    type: SamplesResult,
    description: "As `samplesWrite`, for a table of rows. It is the fastest way to write to many components.",
    args: {
      template: t.arg.string({ description: "Of all the rows' components." }),
      components: t.arg({ type: "Ids", description: "An id for each row, or one for all." }),
      times: t.arg({ type: "Times", description: "A time for each row, or one for all." }),
      columns: t.arg({ type: [ColumnInput], description: "Of two samples of a stream at one time, the last wins." }),
      waitMs: t.arg.int(WAIT),
    },
    resolve: (_, { waitMs, ...rows }, { engine, rawVariables, spent }, info) =>
      engine.writeSamples(rows, {
        waitMs: checkWait(waitMs),
        isSpelled: spelledRowTimes(info, rawVariables),
        makeRoom: makeRoomForRows(rows, spent.hold),
      }),
  }),
  samplesDelete: t.field({
    type: SamplesResult,
    description: "Deletes the samples in a range, and re-derives what they touched.",
    args: {
      ref: t.arg({ type: StreamRefInput, description: "The stream." }),
      from: t.arg({ type: "Instant", description: "The earliest time to delete." }),
      to: t.arg({ type: "Instant", description: "The first time to keep." }),
    },
    resolve: async (_, { ref, from, to }, { engine }) => ({
      count: await engine.deleteSamples(ref, rangeOf(from, to)),
    }),
  }),
}));
