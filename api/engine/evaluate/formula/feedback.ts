// A stream that reads its own past: the steps that depend on it run a row at a time, after all the others.
import { asColumn, assemble, type Instruction, type Operand, run } from "../../../../core-wasm/formula.ts";
import { type FeedbackLoop, feedbackLoop } from "../../../../core-wasm/history.ts";
import { newColumn, scratch, scratchAcrossAwaits } from "../../../../core-wasm/host.ts";
import { formulaTypeOf, type Step } from "../../../language/formula/formula.ts";
import { isJsonText } from "../../../language/value-types.ts";
import { boundsOf, fitOf, fitRows } from "./fit.ts";
import { startHistory } from "./history.ts";
import { HOST_STEPS, isHostOp } from "./host-functions.ts";
import { recallPast, rememberPast } from "./own-past.ts";
import { type Feedback, type Rows, sliceRows } from "./rows.ts";

/** The formula, part-way through: every step has its column, and the `looped` ones are not yet computed. */
interface Unfinished {
  steps: Step[];
  values: Operand[];
  looped: ReadonlySet<number>;
  beforeFirstLoad: number[];
}

type RowTask = (row: number) => void | Promise<void>;

const isOwnPast = ({ feedback }: Rows, index: number) => feedback?.variables.some((own) => own.index === index);

/** Puts a column to be filled in the place of each placeholder. */
export function withPastColumns(rows: Rows): Rows {
  const { variables, times } = rows;
  return { ...rows, variables: variables.map((cells, at) => (isOwnPast(rows, at) ? newColumn(times.length) : cells)) };
}

/** The positions of the steps that depend on the stream's own past. */
export function loopedSteps(steps: Step[], rows: Rows): Set<number> {
  const looped = new Set<number>();
  if (!rows.feedback) return looped;
  for (const [position, step] of steps.entries()) {
    const readsPast = step.kind === "variable" && isOwnPast(rows, step.index);
    if (readsPast || ("inputs" in step && step.inputs.some((input) => looped.has(input)))) looped.add(position);
  }
  return looped;
}

/** Not 0 in the rows that are gaps whatever their past is. */
function knownGaps(rows: Rows, { blanked }: Feedback): Float64Array | null {
  const others = rows.allowNulls ? [] : rows.variables.filter((_, index) => !isOwnPast(rows, index));
  if (others.length === 0) return blanked;
  const output = newColumn(rows.times.length);
  const blanks = others.map((cells, at) => ({ op: "blank", operands: [at ? output : (blanked ?? 0), cells], output }));
  run(assemble(blanks), 0, output.length);
  return output;
}

function hostTask(compute: (row: Rows, at: number) => Operand | Promise<Operand>, output: Float64Array, rows: Rows) {
  // Kept on the heap, because each row frees what it allocates.
  let lasts: Float64Array | undefined;
  const whole = { ...rows, variables: [], feedback: null, lasts: () => (lasts ??= rows.lasts().slice()) };
  return (row: number) =>
    scratchAcrossAwaits(async () => {
      const value = await compute(sliceRows(whole, row, row + 1), row);
      output[row] = typeof value === "number" ? value : (value[0] as number);
    });
}

/** If every looped step is a kernel's, there are no tasks, and the core runs all rows in one call. */
async function runRows(loop: FeedbackLoop, unfinished: Unfinished, rows: Rows, lastTask: RowTask | null) {
  const { steps, values, looped, beforeFirstLoad } = unfinished;
  const tasks: RowTask[] = [];
  const finishes: (() => void)[] = [];
  let queue: Instruction[] = [];
  const addTask = (task: RowTask) => {
    const program = assemble(queue);
    if (queue.length > 0) tasks.push((row) => void run(program, row, row + 1));
    tasks.push(task);
    queue = [];
  };

  for (const position of looped) {
    const step = steps[position] as Step;
    if (step.kind === "history") {
      const { advance, finish } = startHistory(step, position, values, rows);
      addTask((row) => advance(row, row + 1));
      finishes.push(finish);
    } else if (step.kind === "operation") {
      const { op, inputs } = step;
      const operands = inputs.map((input) => values[input] as Operand);
      const output = values[position] as Float64Array;
      if (isHostOp(op)) {
        const call = { ...step, operandTypes: inputs.map((input) => (steps[input] as Step).type), beforeFirstLoad };
        const operandsAt = (row: number) => operands.map((x) => (typeof x === "number" ? x : x.subarray(row, row + 1)));
        addTask(hostTask((slice, row) => HOST_STEPS[op](operandsAt(row), slice, call), output, rows));
      } else queue.push({ op, operands, output });
    }
  }

  if (lastTask) addTask(lastTask);

  const { length } = rows.times;
  const program = assemble(queue);
  const result = asColumn(values.at(-1) as Operand, length);
  if (tasks.length === 0) return loop.run(program, result, 0, length);
  for (let row = 0; row < length; row++) {
    loop.read(row);
    for (const task of tasks) {
      const pending = task(row);
      if (pending) await pending;
    }
    loop.run(program, result, row, row + 1);
  }
  for (const finish of finishes) finish();
}

/** Only the host can check JSON, and spell it as it is stored. */
function respelling(result: Operand, respelled: Float64Array, { times, pool }: Rows, { column }: Feedback): RowTask {
  const results = asColumn(result, times.length);
  return (row) =>
    scratch(() => {
      const { values } = fitRows(times.subarray(row, row + 1), results.subarray(row, row + 1), column, pool);
      respelled[row] = values[0] ?? Number.NaN;
    });
}

/** Computes the looped steps and advances the carry. Gives the result, with its gaps. */
export async function runFeedback(unfinished: Unfinished, rows: Rows, feedback: Feedback): Promise<Float64Array> {
  const { times, allowNulls, pool } = rows;
  const { type, values } = feedback.column;
  const [min, max] = boundsOf(feedback.column);
  const output = newColumn(times.length);
  if (times.length === 0) return output;

  const allowed = values?.map(({ value }) => (typeof value === "string" ? pool.numberOf(value) : value));
  const respelled = isJsonText(type) ? newColumn(times.length) : null;
  const reads = feedback.variables.map((variable) => ({ variable, past: recallPast(variable, rows) }));
  const loop = feedbackLoop(
    reads.map(({ past }) => past),
    {
      times,
      gaps: knownGaps(rows, feedback),
      allowNulls,
      fit: fitOf(type),
      min,
      max,
      respelled,
      allowed: allowed ? Float64Array.from(allowed).sort() : null,
      output,
    },
  );
  const result = unfinished.values.at(-1) as Operand;
  await runRows(loop, unfinished, rows, respelled && respelling(result, respelled, rows, feedback));
  for (const { variable, past } of reads)
    rememberPast(variable, past, loop.added(), rows, formulaTypeOf(type) === "text");
  return output;
}
