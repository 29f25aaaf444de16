import type { SamplePage } from "../engine/api.ts";
import { Refusal } from "../errors.ts";
import { MAX_SAMPLES_PER_READ } from "../limits.ts";
import { ALL_TIME, type Range } from "../time/ranges.ts";
import { writeStamp } from "../time/stamps.ts";
import { builder } from "./builder.ts";
import { checkFirst } from "./paging.ts";
import { StreamRefInput, StreamType } from "./stream.ts";

export function rangeOf(from: number | null | undefined, to: number | null | undefined): Range {
  const range = { from: from ?? ALL_TIME.from, to: to ?? ALL_TIME.to };
  if (range.from <= range.to) return range;
  throw new Refusal("BAD_VALUE", `\`from\` (${writeStamp(range.from)}) is after \`to\` (${writeStamp(range.to)}).`);
}

const SamplePageType = builder.objectRef<SamplePage>("SamplePage").implement({
  description: "Samples as two columns of equal length.",
  fields: (t) => ({
    times: t.expose("times", { type: "Times", description: "Each sample's time, or its interval's start." }),
    values: t.expose("values", { type: "Values", description: "Each sample's value." }),
    next: t.expose("next", {
      type: "Instant",
      nullable: true,
      description: "The next page's `from`, if there is one.",
    }),
  }),
});

builder.objectField(StreamType, "samples", (t) =>
  t.field({
    type: SamplePageType,
    description: "Its samples, oldest first. A written point gives its changes, and a derived point its last row.",
    args: {
      from: t.arg({ type: "Instant", required: false, description: "The earliest time to give." }),
      to: t.arg({ type: "Instant", required: false, description: "The first time to leave out." }),
      first: t.arg.int({ defaultValue: 100_000, description: `How many to give, at most ${MAX_SAMPLES_PER_READ}.` }),
    },
    resolve: (stream, { from, to, first }, { samples }) =>
      samples.load({ stream, range: rangeOf(from, to), first: checkFirst(first, MAX_SAMPLES_PER_READ) }),
  }),
);

const SeriesInput = builder.inputType("SeriesInput", {
  description: "Samples for one stream. Give `times`, or `start`, or neither to write one value now.",
  fields: (t) => ({
    ref: t.field({
      type: StreamRefInput,
      description: "The stream. The first write creates its component, unless `AUTO_CREATE` is off.",
    }),
    times: t.field({ type: "Times", required: false, description: "A time for each value, in any order." }),
    start: t.field({ type: "Instant", required: false, description: "The first of consecutive intervals." }),
    values: t.field({
      type: "Values",
      description: "Null removes a sample; on a regular link it means linked to nothing.",
    }),
  }),
});

const SamplesResult = builder.objectRef<{ count: number; settled?: boolean }>("SamplesResult").implement({
  description: "What writing or deleting samples did.",
  fields: (t) => ({
    count: t.exposeInt("count", { description: "How many were written or deleted." }),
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
      waitMs: t.arg.int({
        required: false,
        description:
          "Waits at most this long for what depends on the write, at any depth. It does not wait for a `SCHEDULE`.",
      }),
    },
    async resolve(_, { series, waitMs }, { engine }) {
      if (waitMs == null) return { count: await engine.writeSamples(series) };
      if (waitMs < 0) throw new Refusal("BAD_VALUE", `\`waitMs\` is ${waitMs}. Give 0 or more.`);
      return engine.writeSamplesAndWait(series, waitMs);
    },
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
