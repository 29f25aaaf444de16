// The formula kernels. In every column NaN is null and an infinity is a fault.

import assert from "node:assert";
import { doubles, inCore, kernels, newBytes, newColumn, pointerTo, words } from "./host.ts";

const core = kernels<{
  formulaRun(program: number, instructions: number, fromRow: number, toRow: number): number;
  formulaAllFit(fit: number, values: number, count: number): number;
  formulaAllWithin(values: number, count: number, least: number, greatest: number): number;
  formulaKeepFitting(
    fit: number,
    times: number,
    values: number,
    count: number,
    least: number,
    greatest: number,
    outTimes: number,
    outValues: number,
    counts: number,
  ): void;
}>();

/** The members of an enum that the core exports, so that they are numbered in one place. */
export function exportedEnum(name: string): (member: string) => number {
  const globals = Object.entries(kernels<Record<string, WebAssembly.Global>>());
  const members = globals.filter(([key]) => key.startsWith(`${name}.`));
  const numbers = new Map(members.map(([key, { value }]): [string, number] => [key.slice(name.length + 1), value]));
  return (member) => numbers.get(member) ?? assert.fail(`the core has no ${name}.${member}`);
}

const opcodeOf = exportedEnum("FormulaOp");
export const fitCodeOf = exportedEnum("FormulaFit");

/** assembly/formula.ts has the layout. */
const INSTRUCTION_BYTES = 80;
const OPERANDS = 3;

/** A column, or the same number in every row. */
export type Operand = Float64Array | number;

export function asColumn(operand: Operand, length: number): Float64Array {
  return typeof operand === "number" ? newColumn(length).fill(operand) : inCore(operand);
}

export interface Instruction {
  /** A member of `FormulaOp`. `blank` gives its first operand, or null where the second is null. */
  op: string;
  operands: Operand[];
  /** In the core's memory. Only `blank` may write over an operand. */
  output: Float64Array;
}

/** Instructions in the core's memory, valid until the enclosing `scratch` ends. */
export interface Program {
  pointer: number;
  length: number;
}

export function assemble(instructions: readonly Instruction[]): Program {
  const pointer = newBytes(instructions.length * INSTRUCTION_BYTES).byteOffset;
  let address = pointer;
  for (const { op, operands, output } of instructions) {
    const word = address >> 2;
    words[word] = opcodeOf(op);
    words[word + 1] = output.byteOffset;
    for (let position = 0; position < OPERANDS; position++) {
      const operand = operands[position] ?? 0;
      const constant = address + 32 + 16 * position;
      const isConstant = typeof operand === "number";
      words[word + 2 + position] = isConstant ? constant : pointerTo(operand);
      words[word + 5 + position] = isConstant ? 0 : -1;
      if (isConstant) doubles[constant >> 3] = doubles[(constant >> 3) + 1] = operand;
    }
    address += INSTRUCTION_BYTES;
  }
  return { pointer, length: instructions.length };
}

/** Computes the rows `[fromRow, toRow)`, to the same bits for any split. False means that no operand was null. */
export function run({ pointer, length }: Program, fromRow: number, toRow: number): boolean {
  return core.formulaRun(pointer, length, fromRow, toRow) !== 0;
}

export type Fit = "double" | "float" | "integer" | "long";

/** Whether every value is finite and is stored as it is. */
export function allFit(values: Float64Array, fit: Fit): boolean {
  return core.formulaAllFit(fitCodeOf(fit), pointerTo(values), values.length) !== 0;
}

export function allWithin(values: Float64Array, least: number, greatest: number): boolean {
  return core.formulaAllWithin(pointerTo(values), values.length, least, greatest) !== 0;
}

export interface FittedRows {
  times: Float64Array;
  values: Float64Array;
  /** The times of the rows that need a notice, by cause. */
  faults: { notFinite: Float64Array; misfit: Float64Array };
}

export function keepFitting(
  times: Float64Array,
  values: Float64Array,
  fit: Fit,
  least: number,
  greatest: number,
): FittedRows {
  const { length } = values;
  const outTimes = newColumn(length);
  const outValues = newColumn(length);
  const counts = newColumn(3);
  core.formulaKeepFitting(
    fitCodeOf(fit),
    pointerTo(times),
    pointerTo(values),
    length,
    least,
    greatest,
    outTimes.byteOffset,
    outValues.byteOffset,
    counts.byteOffset,
  );
  const [kept = 0, notFinite = 0, misfit = 0] = counts;
  return {
    times: outTimes.subarray(0, kept),
    values: outValues.subarray(0, kept),
    faults: {
      notFinite: outTimes.subarray(length - notFinite).reverse(),
      misfit: outValues.subarray(length - misfit).reverse(),
    },
  };
}
