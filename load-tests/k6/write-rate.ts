// The same users send a one-field query as fast as they can, and then single-sample writes. The runner compares the rates.
import execution from "k6/execution";
import { Counter, Trend } from "k6/metrics";
import { checked, expectEqual, request } from "./support/api.ts";
import { append, KEEPS_UP, LOSES_NOTHING } from "./support/appends.ts";
import { closedLoop, optionsOf, plan } from "./support/plan.ts";

export { verifyAppends as teardown } from "./support/appends.ts";
export { firstFreeHour as setup } from "./support/meters.ts";
export { handleSummary } from "./support/plan.ts";

const USERS = plan.isSmoke ? 8 : 64;
const WARM_UP_SECONDS = plan.isSmoke ? 0.5 : 5;
const PHASE_SECONDS = WARM_UP_SECONDS + plan.seconds;

const queryMs = new Trend("queryMs");
const timedQueries = new Counter("timedQueries");
const timedWrites = new Counter("timedWrites");

export const options = optionsOf(
  {
    queries: closedLoop("query", USERS, PHASE_SECONDS),
    writes: { ...closedLoop("write", USERS, PHASE_SECONDS), startTime: `${PHASE_SECONDS + 0.5}s` },
  },
  KEEPS_UP,
  LOSES_NOTHING,
);

/** Counts an answer that came after the warm-up and before the end. */
function count(answers: Counter): void {
  const seconds = (Date.now() - execution.scenario.startTime) / 1000;
  if (seconds >= WARM_UP_SECONDS && seconds < PHASE_SECONDS) answers.add(1);
}

export function query(): void {
  checked("a query is answered", () => {
    expectEqual("The type", request<{ __typename: string }>("{ __typename }", {}, queryMs).__typename, "Query");
  });
  count(timedQueries);
}

export function write(firstHour: number): void {
  append(firstHour);
  count(timedWrites);
}
