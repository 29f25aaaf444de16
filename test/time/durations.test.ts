import { expect, test } from "vitest";
import { durationMs } from "../../api/time/durations.ts";

test.each([
  ["PT15M", 900_000],
  ["P1DT12H", 129_600_000],
  ["P2W", 1_209_600_000],
  ["pt1.005s", 1005],
  ["PT0S", 0],
])("%s is %i ms", (text, ms) => expect(durationMs(text)).toBe(ms));

test.each(["", "P", "PT", "P1DT", "P1M", "P1Y", "-PT1H", "PT0.0001S", "2h", "PT1M1H", `P${"9".repeat(20)}D`])(
  "`%s` is not a duration of fixed length",
  (text) => expect(durationMs(text)).toBeNull(),
);
