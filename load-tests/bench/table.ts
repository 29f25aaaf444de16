import type { Measure } from "./measures.ts";

const HEADER = ["Measure", "Server", "Headrace", "Compared with", "Ratio", "Goal", "Result"];

const figure = (value: number, digits: number): string =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

function verdictOf({
  headrace,
  against: { value },
  goal,
  unit,
}: Measure): [ratio: string, goal: string, isMet: boolean] {
  if ("timesFaster" in goal) {
    const speedUp = value / headrace;
    return [`${figure(speedUp, 2)}x as fast`, `at least ${goal.timesFaster}x`, speedUp >= goal.timesFaster];
  }
  const ratio = headrace / value;
  const shown = `${figure(ratio, 2)}x`;
  if ("atMost" in goal) return [shown, `at most ${goal.atMost}x`, ratio <= goal.atMost];
  if ("atLeast" in goal) return [shown, `at least ${goal.atLeast}x`, ratio >= goal.atLeast];
  const excess = headrace - value;
  return [
    `${figure(excess, 1)} ${unit} more`,
    `at most ${goal.exceedsByAtMost} ${unit} more`,
    excess <= goal.exceedsByAtMost,
  ];
}

function cellsOf(measure: Measure): string[] {
  const { name, server, unit, headrace, against } = measure;
  const amount = (value: number) => `${figure(value, value < 10 ? 2 : value < 100 ? 1 : 0)} ${unit}`;
  const [ratio, goal, isMet] = verdictOf(measure);
  return [
    name,
    server,
    amount(headrace),
    `${against.name}: ${amount(against.value)}`,
    ratio,
    goal,
    isMet ? "met" : "missed",
  ];
}

export const lineOf = (measure: Measure): string => cellsOf(measure).join("; ");

/** A Markdown table, aligned to be read in a terminal too. The warm server's lines come first. */
export function tableOf(measures: Measure[]): string {
  const rows = ["warm", "fresh"].flatMap((state) => measures.filter(({ server }) => server === state)).map(cellsOf);
  const width = (column: number): number => Math.max(...[HEADER, ...rows].map((row) => row[column]?.length ?? 0));
  return [HEADER, HEADER.map((_, i) => "-".repeat(width(i))), ...rows]
    .map((row) => `| ${row.map((cell, i) => cell.padEnd(width(i))).join(" | ")} |`)
    .join("\n");
}
