// Arguments that are checked on save because they are written as quoted text.
import { durationMs } from "../../time/durations.ts";
import { didYouMean, Mistake } from "../mistakes.ts";
import type { Parameter } from "./declaration.ts";
import type { Draft, Expression } from "./expression.ts";
import type { Formula, Literals, Step } from "./formula.ts";

const EXAMPLES: Record<keyof Literals, string> = { map: "prices", filter: "peak", cycle: "day", durationMs: "PT15M" };

function quotedText({ steps }: Draft, argument: Expression): string | null {
  const step = steps[argument.step];
  return step?.kind === "text" ? step.value : null;
}

function named<T>(known: ReadonlyMap<string, T>, name: string, noun: string, offset: number): T {
  const found = known.get(name);
  if (found) return found;
  throw new Mistake(`no ${noun} \`${name}\`${didYouMean(name, known.keys()) || "; create it first"}`, offset);
}

export function resolveLiteral(draft: Draft, argument: Expression, kind: keyof Literals, taker: string): Literals {
  const text = quotedText(draft, argument);
  const { from } = argument;
  if (!text) throw new Mistake(`${taker} must be written in quotes, as in \`"${EXAMPLES[kind]}"\``, from);
  if (kind === "map") return { map: text };
  if (kind === "filter") return { filter: named(draft.scope.filters, text, "time filter", from) };
  if (kind === "cycle") return { cycle: named(draft.scope.cycles, text, "cycle", from) };
  const length = durationMs(text);
  if (length && length > 0) return { durationMs: length };
  throw new Mistake(`\`${text}\` is not a fixed, positive duration; write one like \`"PT15M"\` or \`"P7D"\``, from);
}

export function checkQuoted(draft: Draft, argument: Expression, { flawIn }: Parameter): void {
  const text = quotedText(draft, argument);
  const flaw = text === null ? null : flawIn?.(text);
  if (flaw) throw new Mistake(flaw, argument.from);
}

export function checkWeight({ steps, text }: Draft, { step, from, to }: Expression, taker: string): void {
  const term = steps[step];
  if (term?.kind === "constant" && term.value > 0 && term.value <= 1) return;
  const found = text.slice(from, to);
  throw new Mistake(`${taker} is \`${found}\`; write a plain number above 0 and at most 1, such as \`0.2\``, from);
}

export function namedIn(steps: Step[]): Pick<Formula, "maps" | "looksUpAnyTime" | "cycles" | "filters"> {
  const calls: (Literals & { inputs: number[] })[] = steps.filter((step) => "inputs" in step);
  return {
    maps: [...new Set(calls.flatMap(({ map }) => map ?? []))],
    looksUpAnyTime: calls.some(({ map, inputs }) => map !== undefined && inputs.length > 1),
    cycles: [...new Set(calls.flatMap(({ cycle }) => cycle ?? []))],
    filters: [...new Set(calls.flatMap(({ filter }) => filter ?? []))],
  };
}
