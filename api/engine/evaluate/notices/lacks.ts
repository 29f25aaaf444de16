// The times at which a variable can have no value, because of its links or because its targets have not begun.

import type { DerivedColumn } from "../../../language/definitions.ts";
import { widen } from "../../../time/grid.ts";
import { ALL_TIME, clip, intersect, normalize, type Range, subtract } from "../../../time/ranges.ts";
import { type Break, breaksAlong, isNormal } from "../../graph/breaks.ts";
import type { Context } from "../../model/context.ts";
import type { Cause } from "../../model/faults.ts";
import { makesRows, readsPoint } from "../../model/traits.ts";
import type { Binding, Lack, Target } from "../bindings.ts";
import type { Page } from "../page.ts";
import { canLoseBranches, looksBack, type Suspect, suspectsOf } from "./suspects.ts";

interface Bound {
  component: { key: number };
  bindings: Binding[];
}

/** No row ends before this time. */
function earliestStart(column: DerivedColumn, bindings: readonly Binding[]): number {
  let start = Infinity;
  for (const { variable, targets } of bindings) {
    if (!makesRows(column, variable)) continue;
    for (const { spans, reader } of targets) start = Math.min(start, Math.max(reader.head.first, spans[0]?.from ?? 0));
  }
  return start;
}

function firstValueTime({ variable, reader: { head } }: Target): number {
  return readsPoint(variable) && head.count > 0 ? -Infinity : head.first;
}

/** Whether one target is linked and has a value from `start` on, as in nearly every healthy stream. */
function isWhole({ targets }: Binding, start: number): boolean {
  return targets.some((target) => {
    const last = target.spans.at(-1);
    return last !== undefined && last.from <= start && last.to === Infinity && firstValueTime(target) <= start;
  });
}

const linkedTimes = ({ targets }: Binding) => normalize(targets.flatMap(({ spans }) => spans));

function add(binding: Binding, cause: Cause, ranges: Range[], witnesses: Lack["witnesses"], isPartial = false): void {
  if (ranges.length > 0 && witnesses?.length !== 0)
    binding.lacks = [...binding.lacks, { cause, ranges, witnesses, isPartial }];
}

function addEmptiness(binding: Binding, { whenEmpty, whenUnwritten }: Suspect): void {
  const valued = binding.targets.flatMap((target) =>
    clip(target.spans, { from: firstValueTime(target), to: Infinity }),
  );
  // A component that joins a whole template with no samples makes no row stale, so it must make no difference here.
  const expected = binding.variable.path[0]?.kind === "all" ? [ALL_TIME] : linkedTimes(binding);
  const isUnwritten = whenUnwritten.length > 0 && binding.targets.every(({ reader }) => reader.head.count === 0);
  add(binding, "noValueYet", subtract(expected, normalize(valued)), isUnwritten ? whenUnwritten : whenEmpty);
}

function addBreaks(
  binding: Binding,
  whenBroken: Lack["witnesses"],
  whenAlone: number[],
  breaks: readonly Break[],
): void {
  const linked = linkedTimes(binding);
  const timesOf = (passes: (each: Break) => boolean) =>
    normalize(breaks.filter((each) => !isNormal(each) && passes(each)));
  const forward = {
    noLink: timesOf(({ hop, target }) => hop.kind === "forward" && target === null),
    unknownTarget: timesOf(({ target }) => target !== null),
  };
  for (const cause of ["noLink", "unknownTarget"] as const) {
    add(binding, cause, subtract(forward[cause], linked), whenBroken);
    add(binding, cause, intersect(forward[cause], linked), null, true);
  }
  const alone = timesOf(({ hop }) => hop.kind === "reverse");
  add(binding, "noLink", subtract(alone, linked), whenAlone);
}

/** Sets the bindings' lacks. It asks the database only about streams whose path may be broken while they have rows. */
export async function findLacks({ tx }: Context, column: DerivedColumn, streams: readonly Bound[]): Promise<void> {
  const suspects = suspectsOf(column);
  let starts: number[] | undefined;
  for (const [index, variable] of column.derivation.variables.entries()) {
    const suspect = suspects[index] as Suspect;
    // Where nothing else could show that a value is missed, a hole between intervals does. A regular stream has none.
    const whenBroken = suspect.standsAlone && column.cycle ? null : suspect.whenBroken;
    const mindsLinks = whenBroken?.length !== 0 || suspect.whenAlone.length > 0;
    const mindsBranches =
      canLoseBranches(variable) && !looksBack(column, variable) && !column.derivation.script?.series;
    if (!mindsLinks && !mindsBranches && suspect.whenEmpty.length + suspect.whenUnwritten.length === 0) continue;
    starts ??= streams.map(({ bindings }) => earliestStart(column, bindings));
    const doubtful: { key: number; binding: Binding }[] = [];
    for (const [i, { component, bindings }] of streams.entries()) {
      const [binding, from] = [bindings[index] as Binding, starts[i] as number];
      if (!mindsBranches && isWhole(binding, from)) continue;
      addEmptiness(binding, suspect);
      const hasHoles = () => subtract([{ ...ALL_TIME, from }], linkedTimes(binding)).length > 0;
      if (mindsBranches || (mindsLinks && hasHoles())) doubtful.push({ key: component.key, binding });
    }
    const keys = doubtful.map(({ key }) => key);
    const breaks = await breaksAlong(tx, variable.path, keys);
    for (const [i, { binding }] of doubtful.entries())
      addBreaks(binding, whenBroken, suspect.whenAlone, breaks[i] ?? []);
  }
}

export const hasLacks = ({ grid, range }: Page, { lacks }: Binding): boolean =>
  lacks.some(({ ranges }) => clip(ranges, widen(grid, range)).length > 0);
