import { exportedEnum } from "./formula.ts";
import { kernels, newColumn, pointerTo } from "./host.ts";
import { concatenate, type Samples } from "./samples.ts";

const wasm = kernels<{
  findSteps(...parameters: number[]): number;
  foundAny: WebAssembly.Global;
  READINGS_IN_SIGHT: WebAssembly.Global;
  SCAN_CELLS: WebAssembly.Global;
}>();

const registerCodeOf = exportedEnum("Register");
const findingCodeOf = exportedEnum("Finding");

export const READINGS_IN_SIGHT: number = wasm.READINGS_IN_SIGHT.value;

/** What the rules remember of the readings so far. On the heap, and never changed. */
export type Scan = Float64Array;

export const NEW_SCAN: Scan = new Float64Array(wasm.SCAN_CELLS.value).fill(NaN);

const FINDINGS = ["ignored", "wrap", "reset", "correction", "exchange"] as const;

export type Finding = (typeof FINDINGS)[number];

export interface StepRules {
  counter: { wraps: number | null; restarts: boolean; maxRate: { amount: number; perMs: number } | null } | null;
  /** A longer step belongs whole to its last millisecond. */
  longestSpreadMs: number;
}

/** A cell for each reading that was taken. */
export interface Steps {
  /** The step that ends at the reading, or a gap. */
  amounts: Float64Array;
  /** When that step begins, if it is spread. */
  froms: Float64Array;
  /** The positions of the readings that the rules for counters took for each thing. */
  findings: Map<Finding, number[]>;
  scan: Scan;
}

function positionsOf(codes: Float64Array): Map<Finding, number[]> {
  const byCode: number[][] = [];
  for (const finding of FINDINGS) byCode[findingCodeOf(finding)] = [];
  for (let at = 0; at < codes.length; at++) byCode[codes[at] as number]?.push(at);
  return new Map(FINDINGS.map((finding) => [finding, byCode[findingCodeOf(finding)] as number[]]));
}

/**
 * Goes on from a scan, through the first `wanted` readings and up to the next one that is kept. There must be enough
 * further readings to judge those by. A reading's time is when it counts as read.
 */
export function findSteps(from: Scan, { times, values }: Samples, wanted: number, rules: StepRules): Steps {
  const { counter, longestSpreadMs } = rules;
  const scan = concatenate([from]);
  const [amounts, froms, findings] = [newColumn(times.length), newColumn(times.length), newColumn(times.length)];
  const taken = wasm.findSteps(
    scan.byteOffset,
    registerCodeOf(counter ? (counter.restarts ? "restarting" : "counter") : "plain"),
    counter?.wraps ?? NaN,
    counter?.maxRate ? counter.maxRate.amount / counter.maxRate.perMs : NaN,
    longestSpreadMs,
    pointerTo(times),
    pointerTo(values),
    times.length,
    wanted,
    ...[amounts, froms, findings].map(pointerTo),
  );
  return {
    amounts: amounts.subarray(0, taken),
    froms: froms.subarray(0, taken),
    findings: wasm.foundAny.value ? positionsOf(findings.subarray(0, taken)) : new Map(),
    scan: scan.slice(),
  };
}
