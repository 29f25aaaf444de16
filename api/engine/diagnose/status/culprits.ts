// Finds the link, the input or the key behind the first and last rows of some notices, all of one column and cause.
import assert from "node:assert";
import { componentsByKey } from "../../../../db/queries/components.ts";
import type { DerivedColumn, Hop } from "../../../language/definitions.ts";
import { gridIfKnown } from "../../../time/grid.ts";
import { clip, isEmpty, overlap, type Range } from "../../../time/ranges.ts";
import { bind } from "../../batch/bindings.ts";
import type { Binding, Target } from "../../evaluate/bindings.ts";
import { findLacks } from "../../evaluate/notices/lacks.ts";
import { type Break, breaksAlong, isNormal } from "../../graph/breaks.ts";
import { routedIn } from "../../invalidate/left-out/routes.ts";
import { causeOf } from "../../invalidate/left-out/samples.ts";
import type { Context } from "../../model/context.ts";
import { evaluateNext, forEachPage, replayOfSaved } from "../inspect/replay.ts";
import type { Notice } from "./api.ts";

/** The notices of hidden streams always have a range. */
export type Ranged = Notice & Range;

const keysOf = (notices: readonly Notice[]) => notices.map(({ stream }) => stream.component.key);

/** From the last millisecond of the first row to the end of the last. */
function askedAt({ stream: { column, component }, from, to }: Ranged): Range {
  return { from: gridIfKnown(column.cycle, component.zone).endOf(from) - 1, to };
}

/** The variables of each stream that lack a value, for the notice's cause, at some time among its rows. */
async function lackingIn(context: Context, column: DerivedColumn, notices: readonly Ranged[]): Promise<Binding[][]> {
  const components = await componentsByKey(context.tx, keysOf(notices));
  const bound = await bind(context, column, components, gridIfKnown);
  const streams = components.map((component, i) => ({ component, bindings: bound[i] ?? [] }));
  await findLacks(context, column, streams);
  const byKey = new Map(streams.map(({ component, bindings }) => [component.key, bindings]));
  return notices.map((notice) =>
    (byKey.get(notice.stream.component.key) ?? []).filter(({ lacks }) =>
      lacks.some(({ cause, ranges }) => cause === notice.cause && clip(ranges, askedAt(notice)).length > 0),
    ),
  );
}

async function breaksOfPaths({ tx }: Context, paths: readonly (readonly Hop[])[], notices: readonly Notice[]) {
  const found: Break[][][] = [];
  for (const path of paths) found.push(await breaksAlong(tx, path, keysOf(notices)));
  return found;
}

const meets = (range: Range) => (each: Break) => !isEmpty(overlap(each, range));

export async function breaksOfRows(context: Context, column: DerivedColumn, notices: readonly Ranged[]) {
  const lacking = await lackingIn(context, column, notices);
  const variables = [...new Set(lacking.flat().map(({ variable }) => variable))];
  const paths = variables.map(({ path }) => path);
  const breaks = await breaksOfPaths(context, paths, notices);
  return notices.map((notice, i) =>
    (lacking[i] ?? [])
      .flatMap(({ variable }) => breaks[variables.indexOf(variable)]?.[i] ?? [])
      .filter((each) => !isNormal(each) && (each.target === null) === (notice.cause === "noLink"))
      .filter(meets(askedAt(notice))),
  );
}

export async function breaksOfSamples(context: Context, notices: readonly Ranged[]): Promise<Break[][]> {
  const routes =
    routedIn(context.catalog).find(({ column }) => column.id === notices[0]?.stream.column.id)?.routes ?? [];
  const paths = routes.map(({ hops }) => hops);
  const breaks = await breaksOfPaths(context, paths, notices);
  return notices.map((notice, i) => {
    const all = routes.flatMap(
      (route, at) => breaks[at]?.[i]?.filter((each) => causeOf(route, each) === notice.cause) ?? [],
    );
    // A step begins before its reading, so its break may too.
    const lastBefore = all
      .filter(({ to }) => to <= notice.from)
      .sort((a, b) => a.to - b.to)
      .slice(-1);
    const among = all.filter(meets(notice));
    return among.length > 0 ? among : lastBefore;
  });
}

/** For each notice, a variable that has no value yet and one of its targets, if it has any. */
export async function emptyInputs(context: Context, column: DerivedColumn, notices: readonly Ranged[]) {
  return (await lackingIn(context, column, notices)).map(([binding], i) => {
    const asked = askedAt(notices[i] as Ranged);
    const isEmptyThen = ({ spans, reader }: Target) =>
      clip(spans, overlap(asked, { ...asked, to: reader.head.first })).length > 0;
    return binding && { variable: binding.variable, target: binding.targets.find(isEmptyThen) };
  });
}

/** The map and the key that the notice's last row does not find. */
export async function missingKeyOf(context: Context, { stream, to }: Ranged): Promise<[string, string] | null> {
  const runScript = () => assert.fail("only a formula looks keys up");
  const replay = await replayOfSaved({ ...context, runScript, snapshots: new Map(), ends: new Map() }, stream);
  let found: [string, string] | null = null;
  await forEachPage(replay, { from: replay.job.page.grid.startOf(to - 1), to }, { limit: 1 }, async (page, times) => {
    const { references } = page;
    page.references = {
      lookUp: (map, at, keys, take) =>
        references.lookUp(map, at, keys, take, (i) => (found ??= [map, keys[i] as string])),
    };
    await evaluateNext(replay, page, times);
  });
  return found;
}
