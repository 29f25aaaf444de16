// Opens one row, by watching the deriver evaluate a page that holds that row alone.
import { loadsOfMap } from "../../../../db/queries/references.ts";
import { INSTANTS } from "../../../time/grid.ts";
import { writeStamp } from "../../../time/stamps.ts";
import type { References } from "../../evaluate/formula/rows.ts";
import type { Page } from "../../evaluate/page.ts";
import type { ExplainedLookup, ExplainedPart, ExplainedVariable, Explanation } from "./api.ts";
import { variablesSeen } from "./drill.ts";
import { isFault, type Part, sentence, textOf, whyNoRow, whyNoValue } from "./gaps.ts";
import { type Contributions, explainVariable, lookAt, targetObserver, whyCrowded } from "./members.ts";
import { evaluateNext, forEachPage, type Replay, warmUp } from "./replay.ts";
import { apiValue, PART_TYPES } from "./values.ts";

/** How much further back each search for a regular row reaches. */
const SEARCH_GROWTH = 32;

export async function rowHolding(replay: Replay, at: number): Promise<number | null> {
  const { rows } = replay.job.bounds;
  const { grid } = replay.job.page;
  if (!rows) return null;
  if (grid !== INSTANTS) return at >= rows.from && at < rows.to ? grid.startOf(at) : null;
  let found: number | null = null;
  for (let to = Math.min(at + 1, rows.to), spanMs = 1; found === null && to > rows.from; spanMs *= SEARCH_GROWTH) {
    await forEachPage(replay, { from: to - spanMs, to }, {}, (_, times) => {
      found = times.at(-1) as number;
    });
    to -= spanMs;
  }
  return found;
}

function recording({ context }: Replay, references: References, lookups: Map<string, ExplainedLookup>): References {
  return {
    async lookUp(map, times, keys) {
      const values = await references.lookUp(map, times, keys);
      const [at, key, value] = [times[0] as number, keys[0] as string, values[0]];
      const loads = value === undefined ? [] : await loadsOfMap(context.tx, map);
      const load = loads.findLast(({ effectiveAt }) => effectiveAt <= at) ?? null;
      lookups.set(JSON.stringify([map, key, at]), { map, key, at, value: value ?? null, load });
      return values;
    },
  };
}

/** Literals speak for themselves, and a part that is written twice is given once. */
function partsShown(page: Page, parts: readonly Part[]): ExplainedPart[] {
  const computed = parts.filter(({ step }) => step.kind !== "constant" && step.kind !== "text");
  const byText = new Map(computed.map((part) => [textOf(page, part.step), part]));
  return [...byText].map(([text, { step, cell }]) => ({
    text,
    value: apiValue(cell, PART_TYPES[step.type], page.pool),
    fault: isFault(cell),
  }));
}

export async function explainRow(replay: Replay, page: Page, times: Float64Array, limit: number) {
  const looks = page.bindings.map((binding) => lookAt(page, binding, times));
  const given: Contributions = new Map();
  const found = new Map<string, ExplainedLookup>();
  const defaulted = new Set<string>();
  let cells: number[] = [];
  let parts: Part[] = [];
  page.references = recording(replay, page.references, found);
  page.observer = {
    target: targetObserver(looks, given),
    beforeDefault: ({ name }, values) => void (Number.isNaN(values[0]) && defaulted.add(name)),
    async formula(rows, evaluation) {
      cells = (await variablesSeen(rows, evaluation)).map((values) => values[0] as number);
      parts = (await evaluation.parts()).map(({ step, values }) => ({ step, cell: values[0] as number }));
    },
  };
  const derived = await evaluateNext(replay, page, times);
  const value = apiValue(derived.values[0] ?? NaN, page.column.type, page.pool);

  const variables: ExplainedVariable[] = [];
  let crowded: string | null = null;
  for (const [i, look] of looks.entries()) {
    const seen = { cell: cells[i] as number, defaulted: defaulted.has(look.binding.variable.name), limit };
    variables.push(await explainVariable(replay, look, given, seen));
    crowded ??= await whyCrowded(replay, look);
  }
  const lookups = [...found.values()];
  return {
    value,
    gap: value === null ? sentence(crowded ?? whyNoValue(page, parts, variables, lookups)) : null,
    variables: variables.map((variable) => ({
      ...variable,
      gap: variable.gap && `It is null because ${variable.gap}.`,
    })),
    lookups,
    parts: partsShown(page, parts),
  };
}

export async function explain(replay: Replay, at: number, members: number): Promise<Explanation> {
  const time = await rowHolding(replay, at);
  const explanation: Explanation = { time, end: null, value: null, gap: null, variables: [], lookups: [], parts: [] };
  if (time === null) return { ...explanation, gap: `There is no row at ${writeStamp(at)}: ${whyNoRow(replay, at)}.` };
  const { grid } = replay.job.page;
  if (grid !== INSTANTS) explanation.end = grid.endOf(time);
  await warmUp(replay, time);
  await forEachPage(replay, { from: time, to: grid.endOf(time) }, { limit: 1 }, async (page, times) => {
    Object.assign(explanation, await explainRow(replay, page, times, members));
  });
  return explanation;
}
