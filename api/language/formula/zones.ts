import type { Formula } from "./formula.ts";

/** The zones that a formula gives to `dtFormatter`, each null if it is computed, with their offsets in its text. */
export function zoneArguments({ steps }: Formula): { zone: string | null; from: number }[] {
  return steps.flatMap((step) => {
    const argument = step.kind === "operation" && step.op === "dtFormatter" ? steps[step.inputs[2] ?? -1] : undefined;
    return argument ? [{ zone: argument.kind === "text" ? argument.value : null, from: argument.from }] : [];
  });
}
