// What each cause of a notice means, and its remedy.
import type { Cause } from "../../model/faults.ts";

/** Those that follow a sentence which names the link, the stream or the key. */
export const OUTCOMES = {
  noLink: "so the row lacks a value; write or backdate the link, or declare it OPTIONAL if unlinked time is normal",
  unknownTarget: "so nothing is read through the link; correct it, or create the component",
  noValueYet: "so the row is a gap; write a value from an earlier time, or give the variable a DEFAULT",
  missingKey: "so the row is a gap; load the map with that key, or give the `lookup` a fallback with `coalesce`",
  changeInWindow:
    "and the last value counts for all of it; derive by a shorter cycle, weigh the values with FUNCTION TWA, or accept this with FUNCTION LAST",
  leftOutNoLink:
    "so the sample is left out of what is read through the link; write or backdate the link, or declare it OPTIONAL if unlinked time is normal",
  leftOutUnknownTarget:
    "so the sample is left out of what is read through the link; correct it, or create the component",
} satisfies Partial<Record<Cause, string>>;

export const MESSAGES: Record<Cause, string> = {
  severalMembers:
    "a variable with no FAN has several members, so the row is a gap; give it a FAN, or end all links but one",
  notFinite:
    "a division by zero, a result that is not finite or a LONG beyond 2^53 makes the row a gap; correct the input, or guard the formula with `if`",
  misfit:
    "the result does not fit the column's type, MIN, MAX or VALUES, so the row is a gap; round or clamp it, or widen the column",
  unpromoted: "an input sample has an earlier type that does not promote, so it counts as a gap; write it again",
  counterGlitch:
    "a counter spiked or dipped and came back, so the reading was ignored; delete or correct it, or say RESTARTS if the counter began again",
  counterCorrection: "a counter fell a little, which counts as a negative step; correct the reading if it is wrong",
  beforeFirstLoad: "`lookup` gave null before its map's first load; load the map with an earlier `effectiveAt`",
  counterExchange:
    "a counter jumped as if its meter had been exchanged, so the step counts as 0; correct the reading if it is wrong, or give the new meter a component of its own",
  sharedInterval:
    "a link changes inside an input's interval, so its total was shared by time, as an estimate; accept that with SPREAD, or give it whole to the last holder with NO_SPREAD",
  noLink: `a link is missing or has ended, ${OUTCOMES.noLink}`,
  unknownTarget: `a link names no component, ${OUTCOMES.unknownTarget}`,
  noValueYet: `an input has no value yet, ${OUTCOMES.noValueYet}`,
  missingKey: `a reference map lacks a key, ${OUTCOMES.missingKey}`,
  changeInWindow: `an input changes inside a row's window, ${OUTCOMES.changeInWindow}`,
  leftOutNoLink: `a link is missing or has ended, ${OUTCOMES.leftOutNoLink}`,
  leftOutUnknownTarget: `a link names no component, ${OUTCOMES.leftOutUnknownTarget}`,
};
