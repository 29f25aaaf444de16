// Tells, without evaluating a formula, which rows cannot have a value.
import type { Formula, Step } from "./formula.ts";

/** A fault in an operand may stand in for any of these, and a fault is no value either. */
type Known = "null" | boolean | "unknown";

const isHistory = ({ kind }: { kind: string }) => kind === "history";

function knownOperation(op: string, operands: Known[]): Known {
  const [a = "unknown", b = "unknown", c = "unknown"] = operands;
  if (op === "isNull") return a === "unknown" ? a : a === "null";
  if (op === "coalesce") return a === "null" ? b : a;
  if (op === "choose" && a === "unknown") return b === "null" && c === "null" ? "null" : "unknown";
  if (op === "choose" && a !== "null") return a ? b : c;
  if (operands.includes("null")) return "null";
  if (operands.includes("unknown")) return "unknown";
  if (op === "not") return !a;
  if (op === "and") return a && b;
  return op === "or" ? a || b : "unknown";
}

function knownValue(step: Step, earlier: Known[], absent: ReadonlySet<number>): Known {
  if (step.kind === "variable") return absent.has(step.index) ? "null" : "unknown";
  if (step.kind === "constant" && Number.isNaN(step.value)) return "null";
  if (step.kind === "constant" && step.type === "boolean") return step.value === 1;
  if (step.kind !== "operation") return "unknown";
  return knownOperation(
    step.op,
    step.inputs.map((input) => earlier[input] as Known),
  );
}

/** Whether a row in which the `absent` variables are null can be skipped: it has no value, and adds none to a history. */
export function isNullWithout({ steps }: Formula, absent: ReadonlySet<number>, allowNulls: boolean): boolean {
  const known: Known[] = [];
  for (const step of steps) {
    if (isHistory(step) && "inputs" in step && known[step.inputs[0] as number] !== "null") return false;
    known.push(knownValue(step, known, absent));
  }
  return (!allowNulls && absent.size > 0) || known.at(-1) === "null";
}
