import type { SamplePage } from "../engine/model/nouns.ts";
import { cite, Refusal } from "../errors.ts";
import { ROLLUPS } from "../language/check/rollups.ts";
import { MAX_CHART_WIDTH, MAX_DERIVATION_INTVLS, MAX_SAMPLES_PER_READ } from "../limits.ts";
import { ALL_TIME, type Range } from "../time/ranges.ts";
import { writeStamp } from "../time/stamps.ts";
import { builder } from "./builder.ts";
import { checkFirst } from "./paging.ts";
import { StreamType } from "./stream.ts";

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

const RollupFunctionEnum = builder.enumType("RollupFunction", {
  description: "Makes one value of a window's samples.",
  values: Object.fromEntries(
    Object.entries(ROLLUPS).map(([name, { takes }]) => [
      name,
      { description: `As \`FUNCTION ${name}\` in DDL. It takes ${takes}.` },
    ]),
  ),
});

builder.objectField(StreamType, "samples", (t) =>
  t.field({
    type: SamplePageType,
    description: "Its samples, oldest first. A written point gives its changes, and a derived point its last row.",
    args: {
      from: t.arg({ type: "Instant", required: false, description: "The earliest time to give." }),
      to: t.arg({ type: "Instant", required: false, description: "The first time to leave out." }),
      first: t.arg.int({
        defaultValue: 100_000,
        description: `How many to give: at most ${MAX_SAMPLES_PER_READ} samples, or ${MAX_DERIVATION_INTVLS} windows.`,
      }),
      last: t.arg.int({ required: false, description: "Gives the range's last so many, in place of its `first`." }),
      cycle: t.arg.string({
        required: false,
        description: "Rolls up the windows of this cycle that start in the range, in the component's zone.",
      }),
      function: t.arg({ type: RollupFunctionEnum, required: false, description: "By default, the column's `ROLLUP`." }),
      per: t.arg.string({ required: false, description: "The unit of time of an `INTEGRAL`, such as `hour`." }),
      fill: t.arg.boolean({ defaultValue: false, description: "Whether an empty window takes the value before it." }),
      gaps: t.arg.boolean({ defaultValue: false, description: "Whether a window with no value is given, as null." }),
    },
    resolve(stream, { from, to, first, last, ...rollup }, { samples, rollups, spent }) {
      const hasWindows = rollup.fill || rollup.gaps || (rollup.cycle ?? rollup.function ?? rollup.per) != null;
      const [limit, name] = hasWindows
        ? [MAX_DERIVATION_INTVLS, "MAX_DERIVATION_INTVLS"]
        : [MAX_SAMPLES_PER_READ, "MAX_SAMPLES_PER_READ"];
      const count = last == null ? checkFirst(first, limit, name) : checkFirst(last, limit, name, "last");
      const request = { stream, range: rangeOf(from, to), first: count, last, taken: spent };
      return hasWindows ? rollups.load({ ...request, ...rollup }) : samples.load(request);
    },
  }),
);

builder.objectField(StreamType, "downsampled", (t) =>
  t.field({
    type: SamplePageType,
    description: "The first, least, greatest and last samples of each pixel, in one page. A null value starts a gap.",
    args: {
      width: t.arg.int({ description: `The number of pixels, at most ${MAX_CHART_WIDTH}.` }),
      from: t.arg({ type: "Instant", required: false, description: "The left edge. By default, the first sample." }),
      to: t.arg({
        type: "Instant",
        required: false,
        description: "The right edge. By default, after the last sample.",
      }),
      gapMs: t.arg.float({
        required: false,
        description:
          "A stretch with no samples is a gap if it holds a whole pixel and is longer than this. " +
          "By default 0 for intervals, and four times a regular stream's mean spacing.",
      }),
    },
    resolve(stream, { width, from, to, gapMs = null }, { downsamples, spent }) {
      if (width < 1 || width > MAX_CHART_WIDTH) {
        const code = width < 1 ? "BAD_VALUE" : "LIMIT_EXCEEDED";
        throw new Refusal(code, `\`width\` is ${width}. Give 1 to ${cite({ MAX_CHART_WIDTH })}.`);
      }
      if ((gapMs ?? 0) < 0) throw new Refusal("BAD_VALUE", `\`gapMs\` is ${gapMs}. Give 0 or more.`);
      return downsamples.load({ stream, range: rangeOf(from, to), width, gapMs, taken: spent });
    },
  }),
);
