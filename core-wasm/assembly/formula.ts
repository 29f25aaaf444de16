// The formula interpreter. A program is a run of instructions of 80 bytes:
//
//   0    4        8         20              32           48           64           80
//   | op | output | a, b, c | mask of each  | constant a | constant b | constant c |
//
// The output and the operands are addresses. A row's offset is masked before it is added: a column's mask has every
// bit set, and a constant's none. So one loop serves both, and a constant is stored just twice, once for each lane.
import { compute, FormulaOp, spread, witness } from "./formula-ops";

const INSTRUCTION_BYTES: usize = 80;

/** Every instruction runs over one block before the next block starts, so that operands are still in the cache. */
const BLOCK_BYTES: usize = 8192;

/** Stores the plain results of two rows, or of one, and gives their witness. */
function computeRows(op: FormulaOp, output: usize, aAt: usize, bAt: usize, cAt: usize, single: bool): v128 {
  const a = single ? v128.load64_splat(aAt) : v128.load(aAt);
  const b = single ? v128.load64_splat(bAt) : v128.load(bAt);
  const c = op === FormulaOp.choose || op === FormulaOp.clamp ? v128.load(cAt) : a;
  const result = inline.always(compute(op, a, b, c));
  if (single) v128.store64_lane(output, result, 0);
  else v128.store(output, result);
  return inline.always(witness(op, result, a, b, c));
}

/** Computes the bytes `[from, to)` of the output as if all were finite. Tells whether some may not have been. */
function sweep(op: FormulaOp, instruction: usize, from: usize, to: usize): bool {
  const output = load<usize>(instruction, 4);
  const a = load<usize>(instruction, 8);
  const b = load<usize>(instruction, 12);
  const c = load<usize>(instruction, 16);
  const aMask = load<usize>(instruction, 20);
  const bMask = load<usize>(instruction, 24);
  const cMask = load<usize>(instruction, 28);
  let witnesses = f64x2.splat(0);
  let at = from;
  for (; at + 32 <= to; at += 32) {
    const next = at + 16;
    const first = inline.always(
      computeRows(op, output + at, a + (at & aMask), b + (at & bMask), c + (at & cMask), false),
    );
    const second = inline.always(
      computeRows(op, output + next, a + (next & aMask), b + (next & bMask), c + (next & cMask), false),
    );
    witnesses = f64x2.add(witnesses, f64x2.add(first, second));
  }
  for (; at < to; at += 8) {
    const last = inline.always(
      computeRows(op, output + at, a + (at & aMask), b + (at & bMask), c + (at & cMask), true),
    );
    witnesses = f64x2.add(witnesses, last);
  }
  // x - x has no bit set exactly when x is finite.
  return v128.any_true(f64x2.sub(witnesses, witnesses));
}

/** Corrects what `sweep` stored in the rows that hold a null or a fault. */
function amend(instruction: usize, from: usize, to: usize): void {
  const op = load<FormulaOp>(instruction);
  const output = load<usize>(instruction, 4);
  for (let at = from; at < to; at += 16) {
    const a = v128.load(load<usize>(instruction, 8) + (at & load<usize>(instruction, 20)));
    const b = v128.load(load<usize>(instruction, 12) + (at & load<usize>(instruction, 24)));
    const c = v128.load(load<usize>(instruction, 16) + (at & load<usize>(instruction, 28)));
    const result = inline.always(spread(op, v128.load(output + at), a, b, c));
    if (at + 8 < to) v128.store(output + at, result);
    else v128.store64_lane(output + at, result, 0);
  }
}

/**
 * A loop of its own for each cheap operation, in the order of `FormulaOp`. The rest cost far more than their dispatch.
 * These are functions because the optimiser folds the cases of a switch back into one loop that dispatches per row.
 */
const LOOPS: StaticArray<(instruction: usize, from: usize, to: usize) => bool> = [
  (instruction, from, to) => inline.always(sweep(FormulaOp.add, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.subtract, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.multiply, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.divide, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.negate, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.less, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.lessOrEqual, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.greater, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.greaterOrEqual, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.equal, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.notEqual, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.and, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.or, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.not, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.choose, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.isNull, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.coalesce, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.blank, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.abs, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.sign, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.floor, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.ceil, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.trunc, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.sqrt, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.clamp, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.min, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.max, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.degrees, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.radians, instruction, from, to)),
  (instruction, from, to) => inline.always(sweep(FormulaOp.round, instruction, from, to)),
];

function runInstruction(instruction: usize, from: usize, to: usize): bool {
  const op = load<FormulaOp>(instruction);
  if (op < LOOPS.length) return unchecked(LOOPS[op])(instruction, from, to);
  return inline.always(sweep(op, instruction, from, to));
}

/** Writes the rows `[fromRow, toRow)` and no others. False means that every operand in those rows was finite. */
export function formulaRun(program: usize, instructions: usize, fromRow: usize, toRow: usize): bool {
  const programEnd = program + instructions * INSTRUCTION_BYTES;
  const end = toRow << 3;
  let irregular = false;
  for (let from = fromRow << 3; from < end; from += BLOCK_BYTES) {
    const to = min(from + BLOCK_BYTES, end);
    for (let instruction = program; instruction < programEnd; instruction += INSTRUCTION_BYTES) {
      if (!runInstruction(instruction, from, to)) continue;
      amend(instruction, from, to);
      irregular = true;
    }
  }
  return irregular;
}

/** `formulaRun` for one row, without the cost of setting up its loops. */
export function runRow(program: usize, instructions: usize, row: usize): void {
  const programEnd = program + instructions * INSTRUCTION_BYTES;
  const at = row << 3;
  for (let instruction = program; instruction < programEnd; instruction += INSTRUCTION_BYTES) {
    const op = load<FormulaOp>(instruction);
    const a = v128.load64_splat(load<usize>(instruction, 8) + (at & load<usize>(instruction, 20)));
    const b = v128.load64_splat(load<usize>(instruction, 12) + (at & load<usize>(instruction, 24)));
    const c = v128.load64_splat(load<usize>(instruction, 16) + (at & load<usize>(instruction, 28)));
    const result = inline.always(compute(op, a, b, c));
    v128.store64_lane(load<usize>(instruction, 4) + at, result, 0);
    const sum = f64x2.add(f64x2.add(a, b), f64x2.add(c, result));
    if (v128.any_true(f64x2.sub(sum, sum))) amend(instruction, at, at + 8);
  }
}
