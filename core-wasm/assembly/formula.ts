// The formula interpreter. A program is a run of instructions of 80 bytes:
//
//   0    4        8   12  16  20       32          48          64          80
//   | op | output | a | b | c | unused | constant a | constant b | constant c |
//
// The output and the operands are addresses of columns. An operand whose address is 0 is its constant, stored twice.
import { compute, FormulaOp, spread, witness } from "./formula-ops";

const INSTRUCTION_BYTES: usize = 80;

/** Every instruction runs over one block before the next block starts, so that operands are still in the cache. */
const BLOCK_BYTES: usize = 8192;

/** Runs over the bytes `[from, to)` of the columns. Tells whether it may have met a null or a fault. */
function sweep(op: FormulaOp, instruction: usize, from: usize, to: usize): bool {
  const output = load<usize>(instruction, 4);
  const aColumn = load<usize>(instruction, 8);
  const bColumn = load<usize>(instruction, 12);
  const cColumn = load<usize>(instruction, 16);
  // A mask of 0 pins a constant's offset, so one loop serves columns and constants.
  const aMask: usize = aColumn ? usize.MAX_VALUE : 0;
  const bMask: usize = bColumn ? usize.MAX_VALUE : 0;
  const cMask: usize = cColumn ? usize.MAX_VALUE : 0;
  const aStart = aColumn ? aColumn : instruction + 32;
  const bStart = bColumn ? bColumn : instruction + 48;
  const cStart = cColumn ? cColumn : instruction + 64;
  let irregular = false;
  for (let offset = from; offset < to; offset += 16) {
    const a = v128.load(aStart + (offset & aMask));
    const b = v128.load(bStart + (offset & bMask));
    const c = op === FormulaOp.choose || op === FormulaOp.clamp ? v128.load(cStart + (offset & cMask)) : a;
    let result = inline.always(compute(op, a, b, c));
    const probe = inline.always(witness(op, result, a, b, c));
    // x - x has no bit set exactly when x is finite.
    if (v128.any_true(f64x2.sub(probe, probe))) {
      result = inline.always(spread(op, result, a, b, c));
      irregular = true;
    }
    if (offset + 8 < to) v128.store(output + offset, result);
    else v128.store64_lane(output + offset, result, 0);
  }
  return irregular;
}

/** Each case is a loop of its own, with no dispatch inside it. The rest cost far more than their dispatch. */
function runInstruction(instruction: usize, from: usize, to: usize): bool {
  const op = load<FormulaOp>(instruction);
  switch (op) {
    case FormulaOp.add:
      return inline.always(sweep(FormulaOp.add, instruction, from, to));
    case FormulaOp.subtract:
      return inline.always(sweep(FormulaOp.subtract, instruction, from, to));
    case FormulaOp.multiply:
      return inline.always(sweep(FormulaOp.multiply, instruction, from, to));
    case FormulaOp.divide:
      return inline.always(sweep(FormulaOp.divide, instruction, from, to));
    case FormulaOp.negate:
      return inline.always(sweep(FormulaOp.negate, instruction, from, to));
    case FormulaOp.less:
      return inline.always(sweep(FormulaOp.less, instruction, from, to));
    case FormulaOp.lessOrEqual:
      return inline.always(sweep(FormulaOp.lessOrEqual, instruction, from, to));
    case FormulaOp.greater:
      return inline.always(sweep(FormulaOp.greater, instruction, from, to));
    case FormulaOp.greaterOrEqual:
      return inline.always(sweep(FormulaOp.greaterOrEqual, instruction, from, to));
    case FormulaOp.equal:
      return inline.always(sweep(FormulaOp.equal, instruction, from, to));
    case FormulaOp.notEqual:
      return inline.always(sweep(FormulaOp.notEqual, instruction, from, to));
    case FormulaOp.and:
      return inline.always(sweep(FormulaOp.and, instruction, from, to));
    case FormulaOp.or:
      return inline.always(sweep(FormulaOp.or, instruction, from, to));
    case FormulaOp.not:
      return inline.always(sweep(FormulaOp.not, instruction, from, to));
    case FormulaOp.choose:
      return inline.always(sweep(FormulaOp.choose, instruction, from, to));
    case FormulaOp.isNull:
      return inline.always(sweep(FormulaOp.isNull, instruction, from, to));
    case FormulaOp.coalesce:
      return inline.always(sweep(FormulaOp.coalesce, instruction, from, to));
    case FormulaOp.blank:
      return inline.always(sweep(FormulaOp.blank, instruction, from, to));
    case FormulaOp.abs:
      return inline.always(sweep(FormulaOp.abs, instruction, from, to));
    case FormulaOp.sign:
      return inline.always(sweep(FormulaOp.sign, instruction, from, to));
    case FormulaOp.floor:
      return inline.always(sweep(FormulaOp.floor, instruction, from, to));
    case FormulaOp.ceil:
      return inline.always(sweep(FormulaOp.ceil, instruction, from, to));
    case FormulaOp.trunc:
      return inline.always(sweep(FormulaOp.trunc, instruction, from, to));
    case FormulaOp.sqrt:
      return inline.always(sweep(FormulaOp.sqrt, instruction, from, to));
    case FormulaOp.clamp:
      return inline.always(sweep(FormulaOp.clamp, instruction, from, to));
    case FormulaOp.min:
      return inline.always(sweep(FormulaOp.min, instruction, from, to));
    case FormulaOp.max:
      return inline.always(sweep(FormulaOp.max, instruction, from, to));
    case FormulaOp.round:
      return inline.always(sweep(FormulaOp.round, instruction, from, to));
    default:
      return inline.always(sweep(op, instruction, from, to));
  }
}

/** Writes the rows `[fromRow, toRow)` and no others. False means that every operand in those rows was finite. */
export function formulaRun(program: usize, instructions: usize, fromRow: usize, toRow: usize): bool {
  const programEnd = program + instructions * INSTRUCTION_BYTES;
  const end = toRow << 3;
  let irregular = false;
  for (let from = fromRow << 3; from < end; from += BLOCK_BYTES) {
    const to = min(from + BLOCK_BYTES, end);
    for (let instruction = program; instruction < programEnd; instruction += INSTRUCTION_BYTES) {
      if (runInstruction(instruction, from, to)) irregular = true;
    }
  }
  return irregular;
}
