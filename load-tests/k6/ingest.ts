// Meters report at a steady rate, and their bills must keep up.
import { KEEPS_UP, LOSES_NOTHING } from "./support/appends.ts";
import { atRate, optionsOf } from "./support/plan.ts";

export { append, verifyAppends as teardown } from "./support/appends.ts";
export { firstFreeHour as setup } from "./support/meters.ts";
export { handleSummary } from "./support/plan.ts";

export const options = optionsOf(
  { meters: atRate("append", 300) },
  { writeMs: ["p(99)<250"], dropped_iterations: ["rate<3"], ...KEEPS_UP },
  LOSES_NOTHING,
);
