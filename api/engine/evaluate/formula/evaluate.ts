import { allFit, asColumn, assemble, type Instruction, type Operand, run } from "../../../../core-wasm/formula.ts";
import { newColumn, scratchAcrossAwaits } from "../../../../core-wasm/host.ts";
import type { Formula, Step } from "../../../language/formula/formula.ts";
import { MAX_FORMULA_CELLS } from "../../../limits.ts";
import { loopedSteps, runFeedback, withPastColumns } from "./feedback.ts";
import { runHistory } from "./history.ts";
import { HOST_STEPS, isHostOp } from "./host-functions.ts";
import { type Rows, sliceRows } from "./rows.ts";

export interface Evaluation {
  /** NaN is a gap and an infinity is a fault. It may be one of the input columns, so it must not be changed. */
  result: Float64Array;
  /** The times, ascending, of the rows that looked a key up before its map's first load. */
  beforeFirstLoad: Float64Array;
  /** Computes the value of every step in every row, to explain a few rows. Call it in the same `scratch`. */
  parts: () => Promise<{ step: Step; values: Float64Array }[]>;
}

interface StepValues {
  /** One for each step. */
  values: Operand[];
  /** Columns that kernels have read in full without meeting a null. */
  complete: Operand[];
  /** The result with its gaps, if the stream reads its own past. */
  fedBack?: Float64Array;
}

const NO_TIMES = new Float64Array(0);

/** Runs inside `exclusively`. Allocates from the caller's `scratch`, and changes no input but the carry. */
export async function evaluateFormula(formula: Formula, rows: Rows): Promise<Evaluation> {
  const { steps } = formula;
  const { length } = rows.times;
  const sliceLength = Math.ceil(MAX_FORMULA_CELLS / steps.length);
  const early: number[] = [];
  const carryBefore = new Map(rows.carry);
  return {
    result: await (length <= sliceLength
      ? resultOf(steps, rows, early)
      : resultInSlices(formula, rows, sliceLength, early)),
    beforeFirstLoad: early.length > 0 ? distinctAscending(early) : NO_TIMES,
    parts: async () => {
      const { values } = await runSteps(steps, { ...rows, carry: new Map(carryBefore) }, []);
      return steps.map((step, position) => ({ step, values: asColumn(values[position] as Operand, length) }));
    },
  };
}

function distinctAscending(times: number[]): Float64Array {
  return Float64Array.from(times)
    .sort()
    .filter((time, at, sorted) => time !== sorted[at - 1]);
}

/** Every step has its own column, so a long formula takes fewer rows at a time. */
async function resultInSlices(
  { steps, maps }: Formula,
  rows: Rows,
  sliceLength: number,
  beforeFirstLoad: number[],
): Promise<Float64Array> {
  const result = newColumn(rows.times.length);
  const ends = steps.some((step) => step.kind === "operation" && step.op === "sampleEnd") ? rows.ends() : null;
  const lasts = maps.length > 0 ? rows.lasts() : null;
  const whole = { ...rows, ends: () => ends ?? rows.ends(), lasts: () => lasts ?? rows.lasts() };
  for (let from = 0; from < result.length; from += sliceLength) {
    const slice = sliceRows(whole, from, from + sliceLength);
    await scratchAcrossAwaits(async () => result.set(await resultOf(steps, slice, beforeFirstLoad), from));
  }
  return result;
}

async function resultOf(steps: Step[], rows: Rows, beforeFirstLoad: number[]): Promise<Float64Array> {
  const { length } = rows.times;
  const { values, complete, fedBack } = await runSteps(steps, rows, beforeFirstLoad);
  if (fedBack) return fedBack;
  const result = values[steps.length - 1] as Operand;
  if (rows.allowNulls) return asColumn(result, length);

  const [first, ...others] = rows.variables.filter(
    (column) => column !== result && !complete.includes(column) && !allFit(column, "double"),
  );
  if (!first) return asColumn(result, length);
  const output = newColumn(length);
  const blank = (source: Operand, column: Operand): Instruction => ({
    op: "blank",
    operands: [source, column],
    output,
  });
  run(assemble([blank(result, first), ...others.map((column) => blank(output, column))]), 0, length);
  return output;
}

/** Kernel steps wait in a queue, so that the core runs as many as it can in one call. */
async function runSteps(steps: Step[], given: Rows, beforeFirstLoad: number[]): Promise<StepValues> {
  const rows = given.feedback ? withPastColumns(given) : given;
  const looped = loopedSteps(steps, rows);
  const { length } = rows.times;
  const done: StepValues = { values: [], complete: [] };
  const { values } = done;
  let queue: Instruction[] = [];

  for (const step of steps) {
    if (step.kind === "constant") values.push(step.value);
    else if (step.kind === "text") values.push(rows.pool.numberOf(step.value));
    else if (step.kind === "variable") values.push(rows.variables[step.index] as Float64Array);
    else if (looped.has(values.length)) values.push(newColumn(length));
    else if (step.kind === "history") {
      runQueue(queue, rows, done);
      queue = [];
      values.push(newColumn(length));
      runHistory(step, values.length - 1, values, rows);
    } else {
      const { op } = step;
      const operands = step.inputs.map((input) => values[input] as Operand);
      if (isHostOp(op)) {
        runQueue(queue, rows, done);
        queue = [];
        const operandTypes = step.inputs.map((input) => (steps[input] as Step).type);
        const value = HOST_STEPS[op](operands, rows, { ...step, operandTypes, beforeFirstLoad });
        values.push(value instanceof Promise ? await value : value);
      } else if (operands.every((operand) => typeof operand === "number")) {
        values.push(constantOf(op, operands));
      } else {
        const output = newColumn(length);
        queue.push({ op, operands, output });
        values.push(output);
      }
    }
  }
  runQueue(queue, rows, done);
  if (rows.feedback) done.fedBack = await runFeedback({ steps, values, looped, beforeFirstLoad }, rows, rows.feedback);
  return done;
}

function runQueue(queue: Instruction[], rows: Rows, { complete }: StepValues): void {
  if (queue.length === 0) return;
  const mayHaveMetNull = run(assemble(queue), 0, rows.times.length);
  if (mayHaveMetNull) return;
  for (const { operands } of queue) for (const operand of operands) complete.push(operand);
}

function constantOf(op: string, operands: number[]): number {
  const output = newColumn(1);
  run(assemble([{ op, operands, output }]), 0, 1);
  return output[0] as number;
}
