// One variable in one row: who its members are, what each gave, and why any gave nothing.
import { INSTANTS } from "../../../time/grid.ts";
import { clip, hull, type Range } from "../../../time/ranges.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { idsOf } from "../../batch/claims.ts";
import type { Binding, Target } from "../../evaluate/bindings.ts";
import { takesFormer } from "../../evaluate/fan.ts";
import { sampleBefore } from "../../evaluate/inputs/input.ts";
import { type Observer, type Page, readsEndedWindows, windowLag } from "../../evaluate/page.ts";
import { rowWindowsOf } from "../../evaluate/row-windows.ts";
import { feedsBack, fillsWindows, lagsByValues } from "../../model/traits.ts";
import { notesOnAmount } from "./amounts.ts";
import type { ExplainedMember, ExplainedVariable } from "./api.ts";
import { componentsWithKeys, linksTo } from "./links.ts";
import type { Replay } from "./replay.ts";
import { apiValue, memberType, variableType } from "./values.ts";

const MAX_NAMED = 5;

export type Contributions = Map<Target, Pick<ExplainedMember, "value" | "filledFrom">>;

/** How one row looks at one variable. */
interface Look {
  page: Page;
  binding: Binding;
  window: Range;
  /** When it asks who the members are. */
  asked: number;
  /** A regular row that is not at the end of a window. */
  betweenEnds: boolean;
  filteredOut: boolean;
  members: Target[];
  former: Target[];
}

export function lookAt(page: Page, binding: Binding, times: Float64Array): Look {
  const { windows, targets, variable } = binding;
  const rowWindows = rowWindowsOf(page, binding, times);
  const [time, from] = [times[0] as number, rowWindows.starts[0] as number];
  const window = { from, to: windows.endOf(from) };
  const ended = readsEndedWindows(page, binding);
  const isMember = ({ spans }: Target) => rowWindows.rowsDuring(spans).length > 0;
  const overlaps = ({ spans }: Target) => variable.splits && rowWindows.rowsOverlapping(spans).length > 0;
  const betweenEnds = ended && windows.startOf(time) !== time;
  return {
    page,
    binding,
    window,
    asked: windowLag(binding) > 0 ? window.to - (ended ? 0 : 1) : page.grid.endOf(time) - 1,
    betweenEnds,
    filteredOut: rowWindows.filteredOut?.[0] === 1,
    members: targets.filter(isMember),
    former: betweenEnds && variable.lag === 0 ? [] : targets.filter((target) => !isMember(target) && overlaps(target)),
  };
}

/** Notes what each target gives a page of one row. */
export function targetObserver(looks: readonly Look[], given: Contributions): Observer["target"] {
  return (binding, target, values, view, role) => {
    const { page, window, betweenEnds } = looks.find((look) => look.binding === binding) as Look;
    if (betweenEnds ? !binding.variable.fillForward : view === "filling") return;
    const cell = role === "member" ? values.asMember : values.own;
    const value = apiValue(cell, memberType(binding.variable), page.pool);
    given.set(target, { value, filledFrom: null });
    if (value === null || !(betweenEnds || Number.isNaN(values.own))) return;
    const source = values.whole.starts.findLastIndex((start) => start <= window.from);
    const [from = NaN, last = NaN] = [values.whole.starts[source], values.whole.lasts[source]];
    const filledFrom = {
      sample: Number.isFinite(last) ? target.grid.startOf(last) : null,
      window: binding.windows === INSTANTS ? null : { from, to: binding.windows.endOf(from) },
    };
    given.set(target, { value, filledFrom });
  };
}

/** Completes a sentence that begins with the target's name. */
async function whyNothing({ page, binding, window, filteredOut }: Look, target: Target, role: string) {
  const { variable, windows } = binding;
  const { filter, maxAgeMs } = variable;
  const span =
    windows === INSTANTS
      ? `at ${writeStamp(window.from)}`
      : `from ${writeStamp(window.from)} to ${writeStamp(window.to)}`;
  if (target.reader.head.count === 0) return "has no samples";
  const sample = await sampleBefore(target, window.to, page.pool);
  if (!sample) return `has no sample ${span} or earlier`;
  if (Number.isNaN(sample.value)) return `is null since ${writeStamp(sample.time)}`;
  const isInside = target.grid.endOf(sample.time) > window.from;
  const fills = fillsWindows(variable) && role === "member";
  if (filter && isInside) return `has no sample ${span} that passes the time filter '${filter.name}'`;
  if (filter && filteredOut) return `is not filled into a row that fails the time filter '${filter.name}'`;
  if (isInside && variable.function === "DELTA") return `has no step between two samples ${span}`;
  if (isInside) return `has no sample ${span} from while it was linked`;
  if (!fills) return `has no sample ${span}, and is not filled forward`;
  const passing = filter ? ` that passes the time filter '${filter.name}'` : "";
  if (maxAgeMs === null) return `has no earlier value${passing} to fill from`;
  return `has no value${passing} within MAX_AGE; its last sample is at ${writeStamp(sample.time)}`;
}

const keyOf = ({ reader }: Target) => reader.head.component;

async function namesOf({ context }: Replay, { input }: Binding["variable"], targets: readonly Target[]) {
  const ids = await idsOf(context, targets.slice(0, MAX_NAMED).map(keyOf));
  const more = targets.length > MAX_NAMED ? ` and ${targets.length - MAX_NAMED} more` : "";
  return ids.map((id) => `${input.template.name}/${id}/${input.name}`).join(", ") + more;
}

/** Null unless the variable has several members and no `FAN`. */
export async function whyCrowded(replay: Replay, { binding: { variable }, members }: Look): Promise<string | null> {
  if (variable.fan !== "NONE" || members.length < 2) return null;
  return `\`${variable.name}\` has several members (${await namesOf(replay, variable, members)}) and no FAN to combine them`;
}

const isCarried = ({ page: { column }, binding: { variable } }: Look) =>
  feedsBack(column, variable) || lagsByValues(column, variable);

async function whyNull(replay: Replay, look: Look, given: Contributions): Promise<string> {
  const { members, asked, betweenEnds, binding } = look;
  const { variable } = binding;
  if (isCarried(look)) return `it has no earlier value at OFFSET -${variable.lag}`;
  if (members.length === 0) return `its path leads to no component at ${writeStamp(asked)}`;
  if (betweenEnds && !variable.fillForward) return "it has a value only at the end of each window";
  const lacking = members.filter((target) => (given.get(target)?.value ?? null) === null);
  const [target] = lacking;
  if (!target) return "its members give no value";
  const reason = `${await namesOf(replay, variable, [target])} ${await whyNothing(look, target, "member")}`;
  if (lacking.length < members.length) return `REQUIRE_ALL needs every member, and ${reason}`;
  return members.length === 1 ? reason : `none of its ${members.length} members has a value (${reason})`;
}

async function explainMembers(replay: Replay, look: Look, given: Contributions, listed: readonly Target[]) {
  const { context, job } = replay;
  const { variable } = look.binding;
  const moment = { from: look.asked, to: look.asked + 1 };
  const during = variable.splits ? hull(look.window, moment) : moment;
  const componentOf = await componentsWithKeys(context, listed.map(keyOf));
  const links = await linksTo(context, variable.path, job.claim.component.key, listed.map(keyOf), during);
  const members: ExplainedMember[] = [];
  for (const [i, target] of listed.entries()) {
    const former = clip(target.spans, moment).length === 0;
    const { value = null, filledFrom = null } = given.get(target) ?? {};
    const lacks = value === null && given.has(target);
    members.push({
      stream: { component: componentOf(keyOf(target)), column: variable.input },
      value,
      former,
      counted: !former || takesFormer(variable),
      filledFrom,
      links: links[i] ?? [],
      notes: await notesOnAmount(look.page, look.binding, target, filledFrom?.window ?? look.window),
      gap: lacks ? `It ${await whyNothing(look, target, former ? "former" : "member")}.` : null,
    });
  }
  return members;
}

/** `cell` is what the formula saw. The gap's reason is a clause, for the caller to put in a sentence. */
export async function explainVariable(
  replay: Replay,
  look: Look,
  given: Contributions,
  { cell, defaulted, limit }: { cell: number; defaulted: boolean; limit: number },
): Promise<ExplainedVariable> {
  const { variable, windows } = look.binding;
  // What an earlier row handed on did not come from this row's members.
  const all = isCarried(look) ? [] : [...look.members, ...look.former];
  return {
    name: variable.name,
    window: windows === INSTANTS ? null : look.window,
    value: apiValue(cell, variableType(variable), look.page.pool),
    defaulted,
    members: await explainMembers(replay, look, given, all.slice(0, limit)),
    memberCount: all.length,
    gap: Number.isNaN(cell) || defaulted ? await whyNull(replay, look, given) : null,
  };
}
