import type { StatusCountsQuery } from "./operations.generated.ts";

/** The heading of each cause's notices. */
export const CAUSES: Record<Exclude<StatusCountsQuery["noticeCounts"][number]["cause"], "FAILED">, string> = {
  NO_LINK: "Links that are missing or have ended",
  UNKNOWN_TARGET: "Links that name nobody",
  NO_VALUE_YET: "Inputs with no value yet",
  MISSING_KEY: "Keys missing from a map",
  BEFORE_FIRST_LOAD: "Lookups before a map's first load",
  CHANGE_IN_WINDOW: "Inputs that change inside a row",
  LEFT_OUT_NO_LINK: "Samples left out for want of a link",
  LEFT_OUT_UNKNOWN_TARGET: "Samples left out by a link that names nobody",
  SHARED_INTERVAL: "Intervals shared by time",
  STRAY_SAMPLE: "Samples over a year from the rest",
  SEVERAL_MEMBERS: "Several members with no FAN",
  NOT_FINITE: "Results that are not finite",
  MISFIT: "Results that do not fit",
  UNPROMOTED: "Samples of an earlier type",
  COUNTER_GLITCH: "Counter readings ignored",
  COUNTER_CORRECTION: "Counters that fell",
  COUNTER_EXCHANGE: "Meters that seem exchanged",
};
