// A history to play, and its text: a step a line, with UTC times and `_` for null. `expect` and `state` settle first.
import { columnDdl, type Schema, type Value } from "./definitions.ts";
import type { Outcome } from "./derive.ts";
import type { Ref, Step } from "./store.ts";

export interface Script {
  schema: Schema;
  steps: Step[];
}

const timeText = (time: number) => new Date(time).toISOString().replace(/(:00\.000)?Z$/, "");

const refText = (ref: Ref) => `${ref.template}/${ref.component}/${ref.stream}`;

const samplesText = (samples: [number, Value][]) =>
  samples.map(([time, value]) => ` ${timeText(time)}=${value === null ? "_" : JSON.stringify(value)}`).join("");

export function stepDdl({ kind, column }: Extract<Step, { column: unknown }>): string {
  return `ALTER TABLE ${column.template} ${kind.toUpperCase()} COLUMN ${kind === "drop" ? column.name : columnDdl(column)}`;
}

export function stepText(step: Exclude<Step, { kind: "settle" }>): string {
  switch (step.kind) {
    case "write":
      return `write ${refText(step.ref)}${samplesText(step.samples)}`;
    case "delete":
      return `delete ${refText(step.ref)} ${timeText(step.from)} ${timeText(step.to)}`;
    case "create":
    case "remove":
      return `${step.kind} ${step.template} ${step.id}`;
    default:
      return `ddl ${stepDdl(step)}`;
  }
}

/** Equal texts mean equal bits, except for the sign of zero. */
export function outcomeText(
  ref: Ref,
  { samples, state, calculatedUpTo }: Omit<Outcome, "state"> & { state: string },
): string {
  const upTo = calculatedUpTo === null ? "" : ` ${timeText(calculatedUpTo)}`;
  return `expect ${refText(ref)}${samplesText(samples)}\nstate ${refText(ref)} ${state}${upTo}`;
}
