// What can stand in one stream's way. Each sentence follows the name of the stream that it is about.
import { readsOwnPast } from "../../../language/own-past.ts";
import { sourceDdl } from "../../../language/variable-ddl.ts";
import { INSTANTS } from "../../../time/grid.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { SLOW_RUN_MS } from "../../derive/deferral.ts";
import type { Binding, Target } from "../../evaluate/bindings.ts";
import { ownReach } from "../../evaluate/bounds.ts";
import { pathOf } from "../../model/names.ts";
import type { Stream } from "../../model/nouns.ts";
import { alwaysHasValue, isFilled, isGapWithout, makesRows } from "../../model/traits.ts";
import { MESSAGES } from "./messages.ts";
import type { Node } from "./tree.ts";

export const nameOf = ({ component, column }: Stream): string =>
  pathOf({ template: column.template.name, component: component.id, stream: column.name });

export function failure({ status: { state, error, heldUntil }, progress }: Node): string | null {
  if (state === "FAILED") {
    const fix = progress.retry ? ". It runs again when an input changes, or on `headrace rederive`" : "";
    return `has failed: ${error}${fix}`;
  }
  if (state !== "THROTTLED") return null;
  const runs = `its last ${progress.strikes?.count} runs failed or took over ${SLOW_RUN_MS / 1000} s`;
  const when = heldUntil === null ? "is next tried when it has work" : `is tried again at ${writeStamp(heldUntil)}`;
  const fix = error === null ? "Give it fewer rows or targets" : `The last error: ${error}`;
  return `is throttled, because ${runs}; it ${when}, or at once on \`derivationsSettle\`. ${fix}`;
}

export function queuedWork({ status: { state, heldUntil }, column }: Node): string | null {
  if (state !== "PENDING") return null;
  const { schedule } = column.derivation;
  if (heldUntil === null || !schedule) return "has work queued; wait for it, or call `derivationsSettle`";
  return `waits for its SCHEDULE '${schedule.name}' and will run at ${writeStamp(heldUntil)}; \`derivationsSettle\` runs it now`;
}

export const hasNoSamples = ({ targets }: Binding): boolean =>
  targets.length > 0 && targets.every(({ reader }) => reader.head.count === 0);

/** The variables without which a row is a gap. */
function essentialBindings({ column, bindings }: Node): Binding[] {
  return bindings.filter(({ variable }, i) => {
    if (variable.default !== null || alwaysHasValue(variable) || readsOwnPast(column, variable)) return false;
    return isGapWithout(column.derivation, new Set([i]));
  });
}

const makersOf = ({ column, bindings }: Node) => bindings.filter(({ variable }) => makesRows(column, variable));

/** Whether it would have no value whenever it began. */
function isStarved(node: Node): boolean {
  const isEmpty = (binding: Binding) => binding.targets.length === 0 || hasNoSamples(binding);
  const makers = makersOf(node);
  return essentialBindings(node).some(isEmpty) || (makers.length > 0 && makers.every(isEmpty));
}

export function notYetEffective(node: Node, now: number): string | null {
  const { column, progress, status } = node;
  const { effective } = column.derivation;
  if (effective === null || progress.rows || isStarved(node)) return null;
  const begins = `has no rows before its EFFECTIVE time, ${writeStamp(effective)}`;
  if (effective > now) return `${begins}, which is in the future; wait, or set an earlier one`;
  if (status.calculatedUpTo === null) return null;
  return `${begins}, and its inputs reach only ${writeStamp(status.calculatedUpTo)}; write later samples, or set an earlier one`;
}

/** The variables without which it has no value: each by itself or, if it has no rows, those that give it rows. */
export function neededBindings(node: Node): Binding[] {
  const needed = essentialBindings(node);
  if (node.progress.rows) return needed;
  const makers = makersOf(node);
  const resolved = makers.filter(({ targets }) => targets.length > 0);
  return [...needed, ...(resolved.length > 0 ? resolved : makers)];
}

export function unresolvedVariable(node: Node): string | null {
  for (const binding of neededBindings(node)) {
    const reason = node.unresolved[node.bindings.indexOf(binding)];
    if (reason) return `cannot resolve \`${binding.variable.name}\`: ${reason}`;
  }
  return null;
}

/** For a stream that has no samples although its inputs have. */
export function onlyGaps(node: Node): string {
  const unfilled = neededBindings(node).filter(({ variable, windows }) => windows === INSTANTS && !isFilled(variable));
  const names = [...new Set(unfilled.map(({ variable }) => `\`${variable.name}\``))];
  const cause = node.progress.faults?.[0];
  if (cause) return `has only gaps: ${MESSAGES[cause]}`;
  if (names.length < 2)
    return "has only gaps, although its inputs have samples; `headrace explain` shows why a row is a gap";
  const fix = "add FILL_FORWARD to the slower ones, or give the column a BASE_CYCLE and each a FUNCTION";
  return `has only gaps: ${names.join(" and ")} are regular, and a row needs a sample of each at the same millisecond. If their times never coincide, ${fix}`;
}

/** About a written stream that `reader` needs, as the variable `name`, and that has nothing or nothing recent. */
export function lateInput(target: Target, reader: Node, name: string, now: number): string {
  const waits = reader.progress.waiting ? "waits for" : "needs";

  const effect = `and ${nameOf(reader)} ${waits} it`;
  if (target.reader.head.count === 0) return `has no samples, ${effect}; write some, or give \`${name}\` a DEFAULT`;
  const since = writeStamp(Math.ceil(ownReach(target, now)));
  return `is behind: it has nothing since ${since}, ${effect}; write its later samples, or give \`${name}\` FILL_FORWARD, or the column ANY_ARRIVE`;
}

/** About a stream whose links have all ended, and which `waiter` waits for as the variable `name`. */
export function endedLinks({ variable, targets }: Binding, waiter: Node, name: string): string | null {
  const end = targets.reduce((latest, { spans }) => Math.max(latest, spans.at(-1)?.to ?? latest), -Infinity);
  if (!Number.isFinite(end)) return null;
  const ended = `the last link of \`${variable.name}\` ${sourceDdl(variable)} ended at ${writeStamp(end)}`;
  const fix = `write the next link, or give \`${name}\` a DEFAULT, or that column ANY_ARRIVE`;
  return `goes no further, because ${ended}, and ${nameOf(waiter)} waits for it; ${fix}`;
}
