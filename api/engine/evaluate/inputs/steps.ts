// The steps that DELTA adds up, a piece of a stream at a time.
import { findSteps, NEW_SCAN, type Scan, type Steps } from "../../../../core-wasm/counters.ts";
import { endsOf } from "../../../../core-wasm/grid.ts";
import { scratch } from "../../../../core-wasm/host.ts";
import { lowerBound, timesWithin } from "../../../../core-wasm/samples.ts";
import type { Stretches } from "../../../../core-wasm/shares.ts";
import { INSTANTS } from "../../../time/grid.ts";
import type { Range } from "../../../time/ranges.ts";
import { breathe } from "../../model/pacing.ts";
import type { Page } from "../page.ts";
import { type Input, samplesOf } from "./input.ts";
import { lastJudge, steadyBefore } from "./steady.ts";

/** A cell for each reading, on the heap. A reading with no step has a gap for its amount. */
export interface StepPiece extends Stretches, Pick<Steps, "findings"> {
  /** The readings' own times. `tos` are when they count as read: an interval at its end. */
  times: Float64Array;
  /** It holds every step that covers a time before this. */
  complete: number;
  /** The times of the samples that are no readings, as their type does not promote. */
  unpromoted: Float64Array;
}

/** How far a scan has come. */
interface Position {
  scan: Scan;
  /** It has taken the readings before this time, and the last of them was kept. */
  next: number;
  /** A scan that began in the middle of a stream gives the right steps only for readings from this time on. */
  validFrom: number;
}

/** Before and after each target's last piece, so that a counter that is never steady is not scanned again for each. */
const positions = new WeakMap<Input, Position[]>();

async function positionBefore({ pool }: Page, input: Input, time: number): Promise<Position> {
  const known = positions.get(input)?.findLast(({ next, validFrom }) => next <= time && validFrom <= time);
  const steady = await steadyBefore(input, time, pool, (known?.next ?? -Infinity) - 1);
  return known && steady < known.next ? known : { scan: NEW_SCAN, next: steady, validFrom: time };
}

async function pieceFrom({ pool }: Page, input: Input, start: Position, until: number) {
  const { reader, grid, variable } = input;
  const piece = await reader.piece({ from: start.next, to: until });
  const judges = { from: piece.to, to: (await lastJudge(input, piece.to, pool)) + 1 };
  const chunks = [...piece.chunks];
  for await (const chunk of reader.chunksIn(judges, 2)) if (chunk.first !== chunks.at(-1)?.first) chunks.push(chunk);

  return scratch(() => {
    const { times, values, unpromoted } = samplesOf(input, { from: start.next, to: judges.to, chunks }, pool);
    const tos = grid === INSTANTS ? times : endsOf(times, grid);
    const wanted = lowerBound(times, piece.to);
    const rules = { counter: variable.input.counter, longestSpreadMs: variable.maxAgeMs ?? Infinity };
    const found = findSteps(start.scan, { times: tos, values }, wanted, rules);
    const taken = found.amounts.length;
    const isLast = judges.to === Infinity && taken === times.length;
    const next = isLast ? Infinity : (times[taken - 1] as number) + 1;
    const ownTimes = times.slice(0, taken);
    const steps: StepPiece = {
      times: ownTimes,
      tos: tos === times ? ownTimes : tos.slice(0, taken),
      froms: variable.spread ? found.froms.slice() : ownTimes,
      amounts: found.amounts.slice(),
      complete: isLast ? Infinity : (tos[taken - 1] as number),
      findings: found.findings,
      unpromoted: timesWithin(unpromoted, { from: start.next, to: next }).slice(),
    };
    return { steps, end: { scan: found.scan, next, validFrom: start.validFrom } };
  });
}

/** A regular step ends a millisecond before its later sample. */
export const leadMsOf = ({ variable, grid }: Input): number =>
  variable.function === "DELTA" && grid === INSTANTS ? 1 : 0;

/** The times of the readings whose steps have their last millisecond in a range. */
export const readingsEndingIn = (input: Input, { from, to }: Range): Range => ({
  from: input.grid.startOf(from) + leadMsOf(input),
  to: input.grid.startOf(to) + leadMsOf(input),
});

/** The first piece that goes past `read.from`. It has the steps of readings from then on, and maybe some before. */
export async function nextSteps(page: Page, input: Input, read: Range): Promise<StepPiece> {
  for (let start = await positionBefore(page, input, read.from); ; ) {
    const { steps, end } = await pieceFrom(page, input, start, Math.max(read.to, start.next + 1));
    positions.set(input, [start, end]);
    if (end.next > read.from) return steps;
    start = end;
    await breathe();
  }
}
