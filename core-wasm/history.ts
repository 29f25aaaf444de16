// The kernels that read earlier rows: history functions, and a stream's own past.
import { exportedEnum, type Fit, fitCodeOf, type Program } from "./formula.ts";
import { inCore, kernels, newBytes, newColumn, pointerTo } from "./host.ts";
import { concatenate, lowerBound, NO_SAMPLES, type Samples, sliceSamples } from "./samples.ts";
import { hasTerms, newSum, SUM_CELLS } from "./sums.ts";

const wasm = kernels<{
  historyFollow(...parameters: number[]): void;
  historySum(...parameters: number[]): void;
  historyRoll(...parameters: number[]): void;
  historyKeepExtremes(op: number, times: number, values: number, count: number): number;
  feedbackRead(pasts: number, count: number, row: number): void;
  feedbackRun(...parameters: number[]): void;
}>();

const opcodeOf = exportedEnum("HistoryOp");

/** A history function part-way through a column. Valid until the enclosing `scratch` ends. */
export interface Tracker {
  /** Computes the rows `[from, to)`, which follow those of the last call. */
  advance(from: number, to: number): void;
  /** What later rows need, after the last `advance`. Call it once. */
  finish(): Samples;
}

/** Equally long columns in the core's memory. A row of `x` need not be ready until it is advanced over. */
export interface Track {
  times: Float64Array;
  x: Float64Array;
  output: Float64Array;
}

/** Holds one value, and its time for `rate`. */
export function follower(op: string, { times, x, output }: Track, earlier: Samples, alpha = 0): Tracker {
  const state = inCore([earlier.values[0] ?? Number.NaN, earlier.times[0] ?? Number.NaN]);
  const opcode = opcodeOf(op);
  return {
    advance: (from, to) =>
      wasm.historyFollow(opcode, state.byteOffset, alpha, times.byteOffset, x.byteOffset, output.byteOffset, from, to),
    finish: () => ({
      times: state.subarray(1, Number.isNaN(state[1]) ? 1 : 2),
      values: state.subarray(0, Number.isNaN(state[0]) ? 0 : 1),
    }),
  };
}

/** `runningSum`. It restarts when the time changes, so it may go without any times. It carries its sum's cells. */
export function summer({ times, x, output }: Track, earlier: Samples): Tracker {
  const state = concatenate([
    Float64Array.of(earlier.times[0] ?? 0),
    earlier.values.length > 0 ? earlier.values : newSum(),
  ]);
  const timesAt = times.length > 0 ? times.byteOffset : 0;
  return {
    advance: (from, to) => wasm.historySum(state.byteOffset, timesAt, x.byteOffset, output.byteOffset, from, to),
    finish() {
      const sum = state.subarray(1);
      return hasTerms(sum) ? { times: state.subarray(0, 1), values: sum } : NO_SAMPLES;
    },
  };
}

export function roller(op: string, track: Track, earlier: Samples, lengthMs: number): Tracker {
  const capacity = earlier.times.length + track.times.length;
  const seen = { times: newColumn(capacity), values: newColumn(capacity) };
  const state = concatenate([Float64Array.of(0, 0, 0, -Infinity), newSum()]);
  const opcode = opcodeOf(op);
  const buffers = [seen.times, seen.values, newColumn((capacity + 1) * SUM_CELLS)].map(pointerTo);
  const over = ({ times, x, output }: Track) =>
    wasm.historyRoll.bind(null, opcode, state.byteOffset, lengthMs, ...buffers, ...[times, x, output].map(pointerTo));

  const replayed = earlier.times.length;
  over({ times: earlier.times, x: earlier.values, output: newColumn(replayed) })(0, replayed);
  return {
    advance: over(track),
    finish: () => {
      const count = state[0] as number;
      const nextWindowStart = (track.times.at(-1) as number) + 2 - lengthMs;
      const kept = sliceSamples(seen, lowerBound(seen.times.subarray(0, count), nextWindowStart), count);
      if (op !== "rollingMin" && op !== "rollingMax") return kept;
      const { length } = kept.times;
      const first = wasm.historyKeepExtremes(opcode, kept.times.byteOffset, kept.values.byteOffset, length);
      return sliceSamples(kept, first, length);
    },
  };
}

/** A variable that reads the stream's own stored values. assembly/feedback.ts explains the fields. */
export interface Past {
  output: Float64Array;
  /** With room for every row. The first `count` are filled. */
  stored: Samples & { lasts: Float64Array };
  count: number;
  wanted: Float64Array | null;
  readAt: Float64Array;
  lasts: Float64Array;
  lag: number;
  fill: boolean;
  maxAgeMs: number;
  default: number;
}

/** How a row's result becomes a stored value. */
export interface Storing {
  times: Float64Array;
  /** A row is a gap where this is not 0. */
  gaps: Float64Array | null;
  allowNulls: boolean;
  fit: Fit;
  min: number;
  max: number;
  /** Ascending. */
  allowed: Float64Array | null;
  /** What is stored in the place of each result, if the host decides that. */
  respelled: Float64Array | null;
  /** Gets the results, with their gaps but not yet fitted. */
  output: Float64Array;
}

export interface FeedbackLoop {
  /** Gives each variable its value in the next row. */
  read(row: number): void;
  /** For each of the next rows: reads, runs the program, and stores the row of `result`, which is in the core. */
  run(program: Program, result: Float64Array, from: number, to: number): void;
  /** How many rows have been stored. */
  added(): number;
}

const PAST_WORDS = 16;
const COUNT_WORD = 7;

export function feedbackLoop(pasts: readonly Past[], storing: Storing): FeedbackLoop {
  const { buffer, byteOffset: pastsAt } = newBytes(pasts.length * PAST_WORDS * 4);
  const words = new Int32Array(buffer, pastsAt, pasts.length * PAST_WORDS);
  const doubles = new Float64Array(buffer, pastsAt, words.length / 2);
  const addressOf = (column: Float64Array | null) => (column ? pointerTo(column) : 0);
  for (const [position, { output, stored, wanted, readAt, lasts, ...past }] of pasts.entries()) {
    const columns = [output, stored.times, stored.lasts, stored.values, wanted, readAt, lasts].map(addressOf);
    words.set([...columns, past.count, 0, past.lag, Number(past.fill)], position * PAST_WORDS);
    doubles.set([past.maxAgeMs, past.default], (position * PAST_WORDS + 12) / 2);
  }
  const { times, gaps, allowNulls, fit, min, max, allowed, output, respelled } = storing;
  const run = wasm.feedbackRun.bind(
    null,
    ...[pastsAt, pasts.length, addressOf(times), addressOf(gaps), Number(allowNulls)],
    ...[fitCodeOf(fit), min, max, addressOf(allowed), allowed?.length ?? 0, output.byteOffset, addressOf(respelled)],
  );
  return {
    read: (row) => wasm.feedbackRead(pastsAt, pasts.length, row),
    run: (program, result, from, to) => run(program.pointer, program.length, result.byteOffset, from, to),
    added: () => (words[COUNT_WORD] ?? 0) - (pasts[0]?.count ?? 0),
  };
}
