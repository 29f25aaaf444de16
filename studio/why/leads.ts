// Where each input of an explanation leads.
import { millisecondsOf } from "../ui/format.ts";
import { address, refOf, type StreamRef } from "../ui/places.ts";
import type { InputFragment, MemberFragment, ReadingFragment } from "./operations.generated.ts";

export interface ExplainedRow {
  ref: StreamRef;
  zone: string;
  time: number;
  /** The moment at which it reads a variable that has no windows. */
  lastMoment: number;
  /** A series script's windows are its page, whose samples it sees one by one. */
  isSeries: boolean;
}

/** The row or sample that gave the member's value or, if many were rolled up, their window. */
export function leadOf(row: ExplainedRow, reading: ReadingFragment, input: InputFragment, member: MemberFragment) {
  const { stream, filledFrom } = member;
  const ref = refOf(stream);
  const explained = (at: string | number) => address("/why", { ...ref, at: millisecondsOf(at) });
  const window = filledFrom?.window ?? input.window;
  if (!window) return explained(filledFrom?.sample ?? row.lastMoment);
  const [from, to] = [millisecondsOf(window.from), millisecondsOf(window.to)];
  if (row.isSeries) return address("/why", { ...ref, from, to, at: millisecondsOf(filledFrom?.sample ?? row.time) });
  if (filledFrom?.sample && reading.function === "LAST") return explained(filledFrom.sample);
  return stream.column.cycle === reading.cycle ? explained(from) : address("/why", { ...ref, from, to, page: from });
}

/** A value that an earlier row handed on has no members in this one. */
export function earlierRowOf(row: ExplainedRow, reading: ReadingFragment, input: InputFragment): string | null {
  if (reading.offset === 0 || input.memberCount > 0 || input.gap) return null;
  return address("/why", { ...row.ref, at: input.window ? millisecondsOf(input.window.from) : row.time - 1 });
}
