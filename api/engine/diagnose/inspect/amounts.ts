// Says how one member's amount in one window came about: what was shared by time, and what the rules for counters found.
import type { Finding } from "../../../../core-wasm/counters.ts";
import { scratch } from "../../../../core-wasm/host.ts";
import { lowerBound } from "../../../../core-wasm/samples.ts";
import { type Stretches, shareOut } from "../../../../core-wasm/shares.ts";
import { addRows, newSums, totalsOf } from "../../../../core-wasm/sums.ts";
import { INSTANTS } from "../../../time/grid.ts";
import { ALL_TIME, clip, type Range } from "../../../time/ranges.ts";
import { writeStamp } from "../../../time/stamps.ts";
import type { Binding, Target } from "../../evaluate/bindings.ts";
import { sampleFrom } from "../../evaluate/inputs/input.ts";
import { passing } from "../../evaluate/inputs/slices.ts";
import { nextSteps, readingsEndingIn, type StepPiece } from "../../evaluate/inputs/steps.ts";
import type { Page } from "../../evaluate/page.ts";

const MAX_NOTES = 20;

const FINDINGS: Record<Finding, (step: number) => string> = {
  ignored: () => "is taken for a bad one, and ignored",
  wrap: (step) => `has wrapped, which is a step of ${step}`,
  reset: (step) => `follows a reset, which is a step of ${step}`,
  correction: (step) => `is taken for a correction, which is a step of ${step}`,
  exchange: () => "is taken for a new meter's, which is a step of 0",
};

type Note = [time: number, text: string];

/** Null if all of the amount counts, or none of it. */
function shareNote(what: string, amount: number, whole: Range, counted: readonly Range[]): Note | null {
  const countedMs = counted.reduce((total, { from, to }) => total + to - from, 0);
  if (countedMs === 0 || countedMs === whole.to - whole.from) return null;
  const one: Stretches = {
    froms: Float64Array.of(whole.from),
    tos: Float64Array.of(whole.to),
    amounts: Float64Array.of(amount),
  };
  const share = scratch(() => {
    const sum = newSums(1);
    for (const part of shareOut(one, counted, null).values) addRows(sum, Float64Array.of(part), "skipped");
    return totalsOf(sum)[0];
  });
  const percent = Number(((100 * countedMs) / (whole.to - whole.from)).toPrecision(4));
  const span = `from ${writeStamp(whole.from)} to ${writeStamp(whole.to)}`;
  return [
    whole.to,
    `The ${what} of ${amount} ${span} is shared by time: ${percent}% of it counts here, which is ${share}.`,
  ];
}

/** Only a step that holds an edge of the counted time can be cut. */
function cutSteps({ froms, tos, amounts }: StepPiece, counted: readonly Range[]): Note[] {
  const cut = new Set<number>();
  for (const edge of counted.flatMap(({ from, to }) => [from, to])) {
    let at = lowerBound(tos, edge + 1);
    while (Number.isNaN(amounts[at])) at++;
    if ((froms[at] ?? Infinity) < edge && cut.add(at).size > MAX_NOTES) break;
  }
  return [...cut].flatMap((at) => {
    const whole = { from: froms[at] as number, to: tos[at] as number };
    const note = shareNote("step", amounts[at] as number, whole, clip(counted, whole));
    return note ? [note] : [];
  });
}

async function stepNotes(page: Page, binding: Binding, target: Target, window: Range): Promise<Note[]> {
  const { splits, spread } = binding.variable;
  const counted = passing(binding, { ...target, grid: INSTANTS }, splits ? target.spans : [ALL_TIME], window);
  const notes: Note[] = [];
  for (let { from } = window; from < window.to && notes.length <= MAX_NOTES; ) {
    const read = readingsEndingIn(target, { from, to: window.to });
    const steps = await nextSteps(page, target, read);
    if (spread) notes.push(...cutSteps(steps, clip(counted, { from, to: steps.complete })));
    for (const [finding, positions] of steps.findings) {
      const counts = (at: number) => {
        const to = steps.tos[at] as number;
        const isSpread = spread && finding !== "ignored";
        return to > from && clip(counted, { from: isSpread ? (steps.froms[at] as number) : to - 1, to }).length > 0;
      };
      for (const at of positions.filter(counts).slice(0, MAX_NOTES + 1)) {
        const time = steps.times[at] as number;
        const { value } = (await sampleFrom(target, time, page.pool)) ?? {};
        notes.push([
          time,
          `The reading of ${value} at ${writeStamp(time)} ${FINDINGS[finding](steps.amounts[at] as number)}.`,
        ]);
      }
    }
    from = steps.complete;
  }
  return notes;
}

async function intervalNotes({ pool }: Page, binding: Binding, target: Target, window: Range): Promise<Note[]> {
  const { grid, spans } = target;
  const around = { from: grid.startOf(window.from) - 1, to: grid.endOf(window.to - 1) + 1 };
  const edges = clip(spans, around).flatMap(({ from, to }) => [from, to]);
  const notes: Note[] = [];
  for (const from of new Set(edges.map(grid.startOf))) {
    const whole = { from, to: grid.endOf(from) };
    const sample = await sampleFrom(target, from, pool);
    if (sample?.time !== from || passing(binding, target, [ALL_TIME], whole).length === 0) continue;
    const counted = clip(spans, whole).filter(({ to }) => to > window.from && to <= window.to);
    const note = shareNote("total", sample.value, whole, counted);
    if (note && notes.push(note) > MAX_NOTES) break;
  }
  return notes;
}

/** Sentences, in the order of time. None if it is a plain sum of whole amounts. */
export async function notesOnAmount(page: Page, binding: Binding, target: Target, window: Range): Promise<string[]> {
  const { function: rollup, spread } = binding.variable;
  if (rollup !== "DELTA" && !spread) return [];
  const notes = await (rollup === "DELTA" ? stepNotes : intervalNotes)(page, binding, target, window);
  const texts = notes.sort(([a], [b]) => a - b).map(([, text]) => text);
  return texts.length > MAX_NOTES
    ? [...texts.slice(0, MAX_NOTES), "There are more, which a shorter window would show."]
    : texts;
}
