// Why a row does not exist, or has no value. Each reason is a clause.
import type { Step } from "../../../language/formula/formula.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { loopError } from "../../batch/errors.ts";
import { isWaitedFor, variableReach } from "../../evaluate/bounds.ts";
import type { Page } from "../../evaluate/page.ts";
import { shown } from "../../model/names.ts";
import { NO_REACH } from "../../model/progress.ts";
import type { ExplainedLookup, ExplainedVariable } from "./api.ts";
import type { Replay } from "./replay.ts";
import { apiValue, PART_TYPES } from "./values.ts";

/** A step of the formula with its value in the row. */
export interface Part {
  step: Step;
  cell: number;
}

export const sentence = (clause: string): string => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

export const textOf = ({ column }: Page, { from, to }: Step): string =>
  column.derivation.formula?.text.slice(from, to) ?? "";

export function whyNoRow({ context, job: { page, bounds, claim } }: Replay, at: number): string {
  const { column, grid, bindings, upTo } = page;
  const { effective, arrival } = column.derivation;
  if (claim.loop) return loopError(page, claim.loop);
  if (effective !== null && grid.startOf(at) < effective) return `it is before EFFECTIVE (${writeStamp(effective)})`;
  if (bounds.rows && at < bounds.rows.from) return `its inputs start at ${writeStamp(bounds.rows.from)}`;
  const [slowest] = bindings
    .filter((binding) => isWaitedFor(column, binding))
    .map((binding) => ({ name: binding.variable.name, reach: variableReach(binding, grid, context.now) }))
    .sort((a, b) => a.reach - b.reach || 0);
  if (slowest?.reach === NO_REACH) return `it waits for \`${slowest.name}\`, which has no samples`;
  const isUnlinked = bindings.length > 0 && bindings.every(({ targets }) => targets.length === 0);
  if (isUnlinked && arrival !== "UNTIL_NOW") return "the paths of its variables lead to no component";
  if (bounds.reach === undefined) return "none of its inputs has a sample";
  if (at < upTo) return "no input has a sample by then while it is linked";
  if (arrival === "UNTIL_NOW") return `the clock has reached only ${writeStamp(upTo)}`;
  if (slowest) return `it waits for \`${slowest.name}\`, which reaches only ${writeStamp(upTo)}`;
  return `its inputs reach only ${writeStamp(upTo)}`;
}

/** Follows a null or a fault from a part back to the one where it arose. */
function originOf(parts: readonly Part[], part: Part, spreads: (cell: number) => boolean): Part {
  const { step } = part;
  let inputs = "inputs" in step ? step.inputs.map((input) => parts[input] as Part) : [];
  if (step.kind === "operation" && step.op === "choose") {
    const untaken = inputs[0]?.cell === 0 ? 1 : 2;
    inputs = inputs.filter((_, position) => position !== untaken);
  }
  const source = inputs.find(({ cell }) => spreads(cell));
  return source ? originOf(parts, source, spreads) : part;
}

export const isFault = (cell: number): boolean => Math.abs(cell) === Infinity;

function whyFault(page: Page, parts: readonly Part[]): string {
  const { step } = originOf(parts, parts.at(-1) as Part, isFault);
  const text = `\`${textOf(page, step)}\``;
  if (step.kind === "variable") return `${text} is too large for a formula to hold exactly`;
  const divides = step.kind === "operation" && (step.op === "divide" || step.op === "mod");
  if (divides && parts[step.inputs[1] as number]?.cell === 0) return `${text} is a division by zero`;
  return `${text} has no finite result`;
}

function whyMisfit({ column: { type, min, max, values }, pool }: Page, { step, cell }: Part): string {
  const result = `the result, ${shown(apiValue(cell, PART_TYPES[step.type], pool))},`;
  if (min !== null && cell < min) return `${result} is below the column's MIN of ${min}`;
  if (max !== null && cell > max) return `${result} is above the column's MAX of ${max}`;
  return values ? `${result} is not among the column's VALUES` : `${result} does not fit the column's type, ${type}`;
}

export function whyScriptGaveNone({ column, faults }: Page, variables: readonly ExplainedVariable[]): string {
  const skipped = column.derivation.allowNulls ? undefined : variables.find(({ value, gap }) => value === null && gap);
  if (skipped) return `the script is not run, as \`${skipped.name}\` is null because ${skipped.gap}`;
  const has = (cause: string) => faults.some((fault) => fault.cause === cause);
  if (has("notFinite")) return `\`${column.name}\`, or a variable, is not a finite number that can be held exactly`;
  if (has("misfit")) return `what the script gives \`${column.name}\` does not fit its type, MIN, MAX or VALUES`;
  return `the script gives \`${column.name}\` no value there`;
}

export function whyNoValue(
  page: Page,
  parts: readonly Part[],
  variables: readonly ExplainedVariable[],
  lookups: readonly ExplainedLookup[],
): string {
  if (page.column.derivation.script) return whyScriptGaveNone(page, variables);
  const last = parts.at(-1) as Part;
  const has = (cause: string) => page.faults.some((fault) => fault.cause === cause);
  if (has("notFinite")) return whyFault(page, parts);
  if (has("misfit")) return whyMisfit(page, last);
  const { step } = originOf(parts, last, Number.isNaN);
  const blanking = page.column.derivation.allowNulls
    ? undefined
    : variables.find(({ value, gap }) => value === null && gap);
  const variable = blanking ?? (step.kind === "variable" ? variables[step.index] : undefined);
  if (variable?.gap) return `\`${variable.name}\` is null because ${variable.gap}`;
  const isNull = `\`${textOf(page, step)}\` is null`;
  if (step.kind === "history") return `${isNull} because it needs an earlier row with a value`;
  const lookup = step.kind === "operation" && lookups.find(({ map, value }) => map === step.map && value === null);
  if (!lookup) return step.kind === "constant" ? "the formula gives `null`" : isNull;
  if (!lookup.load) return `${isNull} because the map has no load by ${writeStamp(lookup.at)}`;
  return `${isNull} because the load of ${writeStamp(lookup.load.effectiveAt)} has no value for ${shown(lookup.key)}`;
}
