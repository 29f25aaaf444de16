// Evaluates a column of unsaved DDL, and compares its rows with the stored samples.
import { isDeepStrictEqual } from "node:util";
import { cite, Refusal } from "../../../errors.ts";
import { applyDdl } from "../../../language/apply.ts";
import type { Catalog, Column, DerivedColumn } from "../../../language/definitions.ts";
import { MAX_DRILL_ROWS, MAX_PREVIEW_COMPONENTS, MAX_PRINTED_LINES } from "../../../limits.ts";
import type { Printed } from "../../../scripts/protocol.ts";
import type { Range } from "../../../time/ranges.ts";
import { ScriptError, type ScriptLog } from "../../evaluate/scripts/calls.ts";
import { toComponent } from "../../model/names.ts";
import type { SamplePage, Stream } from "../../model/nouns.ts";
import { feedsBack } from "../../model/traits.ts";
import { readSamples } from "../../query/read.ts";
import { existingComponents } from "../../write/components.ts";
import type { DrillPage, Preview, PreviewRequest } from "./api.ts";
import { drill, noRows } from "./drill.ts";
import { lookBackWarnings } from "./look-back.ts";
import { derivedColumnNamed, type Inspecting, type Replay, replayOf } from "./replay.ts";

/** All that decides what is stored for a column. */
const shapeOf = ({ derivation, type, kind, cycle, references, template }: Column) =>
  derivation?.fingerprint ?? [type, kind, cycle, references?.id, cycle && template.zone];

/** The columns whose stored samples or links it reads. */
const precedentsOf = (column: Column): Column[] =>
  (column.derivation?.variables ?? [])
    .filter((variable) => !feedsBack(column, variable))
    .flatMap(({ input, path }) => [input, ...path.flatMap((hop) => ("link" in hop ? [hop.link] : []))]);

function refuseChangedPrecedents(saved: Catalog, column: DerivedColumn): void {
  const nameOf = ({ template, name }: Column) => `${template.name}.${name}`;
  const precedents = new Set(precedentsOf(column));
  for (const precedent of precedents) {
    const old = saved.columns.get(precedent.id);
    if (!old || !isDeepStrictEqual(shapeOf(old), shapeOf(precedent))) {
      throw new Refusal(
        "BAD_DEFINITION",
        precedent.id === column.id
          ? `${nameOf(column)} reads its own stored rows, which saving would change. Save it under another name to try it.`
          : `the DDL also changes ${nameOf(precedent)}, which ${nameOf(column)} reads. Apply that change first, then preview the rest.`,
      );
    }
    for (const further of precedentsOf(precedent)) precedents.add(further);
  }
}

async function compare(context: Inspecting, { component, column }: Stream, range: Range, rows: DrillPage) {
  // As if it were written, because a derived point shows only its last row.
  const stream = { component, column: { ...column, derivation: null } };
  const positions = new Map(rows.times.map((time, i) => [time, i]));
  const stored: unknown[] = rows.times.map(() => null);
  const counts = { changed: 0, added: 0, removed: 0 };
  for (let from: number | null = range.from; from !== null; ) {
    // These are not part of the answer, so only the room that they take counts.
    const taken = context.taken && { ...context.taken, samples: 0, text: 0, bytes: 0 };
    const request = { stream, range: { from, to: rows.next ?? range.to }, first: MAX_DRILL_ROWS, taken };
    const [page] = (await readSamples(context, [request])) as [SamplePage | Error];
    if (page instanceof Error) throw page;
    for (const [i, time] of page.times.entries()) {
      const position = positions.get(time);
      if (position === undefined) counts.removed++;
      else stored[position] = page.values[i];
    }
    from = page.next;
  }
  for (const [i, value] of rows.result.entries()) {
    if (isDeepStrictEqual(value, stored[i])) continue;
    if (value === null) counts.removed++;
    else counts[stored[i] === null ? "added" : "changed"]++;
  }
  return { stored, ...counts };
}

async function previewOf(replay: Replay, range: Range, first: number): Promise<Preview> {
  const { column, component: row } = replay.job.page;
  const component = toComponent(column.template, row);
  const printed: Printed[] = [];
  const assigned = new Set<string>();
  let hasRun = false;
  const log: ScriptLog = {
    room: () => MAX_PRINTED_LINES - printed.length,
    note(reply) {
      hasRun = true;
      printed.push(...reply.printed);
      for (const name of reply.assigned) assigned.add(name);
    },
  };
  const rows = await drill(replay, range, first, log).catch((error) =>
    error instanceof ScriptError ? error : Promise.reject(error),
  );
  if (rows instanceof ScriptError) {
    const unchanged = { stored: [], changed: 0, added: 0, removed: 0 };
    return { component, rows: noRows(replay), ...unchanged, printed, warnings: [], error: rows.message };
  }
  const unassigned = hasRun ? (column.derivation.script?.outputs.filter(({ name }) => !assigned.has(name)) ?? []) : [];
  return {
    component,
    rows,
    ...(await compare(replay.context, { component, column }, range, rows)),
    printed: printed.filter(({ time }) => time < (rows.next ?? Infinity)),
    warnings: [
      ...emptyInputs(replay, rows),
      ...unassigned.map(({ name }) => `The script never assigned \`${name}\`.`),
      ...(await lookBackWarnings(replay, range, rows)),
    ],
    error: null,
  };
}

function emptyInputs({ job: { page } }: Replay, rows: DrillPage): string[] {
  const on = `${page.column.template.name}/${page.component.id}`;
  const empty = page.bindings.flatMap(({ variable, targets }, i) => {
    if (feedsBack(page.column, variable) || rows.variables[i]?.values.some((value) => value !== null)) return [];
    const name = `\`${variable.name}\` is empty on ${on}`;
    if (targets.length === 0) return `${name}: its path leads to no component.`;
    if (targets.every(({ reader }) => reader.head.count === 0))
      return `${name}: \`${variable.input.name}\` has no samples.`;
    return rows.times.length > 0 ? `${name} in these rows.` : [];
  });
  return empty.length > 0 || rows.times.length > 0 ? empty : [`The inputs of ${on} give no rows in this range.`];
}

export async function preview(saved: Inspecting, request: PreviewRequest): Promise<Preview[]> {
  const { components, range, first } = request;
  if (components.length > MAX_PREVIEW_COMPONENTS) {
    const message = `\`components\` names ${components.length}. Preview at most ${cite({ MAX_PREVIEW_COMPONENTS })} at a time.`;
    throw new Refusal("LIMIT_EXCEEDED", message);
  }
  const context = { ...saved, catalog: applyDdl(saved.catalog, request.sql, saved.now).catalog };
  const column = derivedColumnNamed(context, request.template, request.stream);
  refuseChangedPrecedents(saved.catalog, column);
  const previews: Preview[] = [];
  for (const row of await existingComponents(context, column.template, components)) {
    previews.push(await previewOf(await replayOf(context, column, row), range, first));
  }
  return previews;
}
