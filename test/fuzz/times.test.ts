import assert from "node:assert";
import { createSpellingReader } from "../../api/cli/import/spellings.ts";
import { createTimeReader } from "../../api/client/times.ts";
import { Refusal } from "../../api/errors.ts";
import { durationMs } from "../../api/time/durations.ts";
import { isTime, readInstant } from "../../api/time/instants.ts";
import { writeStamp } from "../../api/time/stamps.ts";
import { fuzz, mutatorOf, pick } from "./fuzzing.ts";

const STAMPS = [
  "2024-02-29T10:30:00.5+05:30",
  "0001-01-01T00:00:00Z",
  "9999-12-31 23:59:59.999-00:00",
  "2025-03-30 01:30",
  "2025-10-26",
  "1748773800000",
  "1748773800.25",
];
const SPELLINGS = [...STAMPS, "30/03/2025 24:00", "3/4/25 1:05:09 PM", "01.06.2025 10:30", "1 Jun 2025 10:30 UTC"];

const unreadable = () => new Refusal("BAD_VALUE", "unreadable");

fuzz("the API's times", 3000, mutatorOf(STAMPS), (text) => {
  const time = readInstant(text);
  if (time === undefined) throw unreadable();
  assert.equal(time, Date.parse(text.replace(" ", "T")));
  assert.equal(readInstant(writeStamp(time)), time);
});

const london = createTimeReader("Europe/London");

fuzz("the command's times", 3000, mutatorOf(STAMPS), (text) => assert(isTime(london.read(text))));

const mutateSpelling = mutatorOf(SPELLINGS);

fuzz(
  "a file's times",
  3000,
  (random) => ({ text: mutateSpelling(random), order: pick(random, ["dmy", "mdy", "ymd", undefined] as const) }),
  ({ text, order }) => assert(!Number.isNaN(createSpellingReader(order)(text).wallMs)),
);

const mutateDuration = mutatorOf(["P 1 W 2 D T 3 H 4 M 5.25 S", "P T 15 M", "P 0 D"]);

fuzz(
  "durations",
  3000,
  (random) => mutateDuration(random).replaceAll(" ", ""),
  (text) => {
    const length = durationMs(text);
    if (length === null) throw unreadable();
    assert(Number.isSafeInteger(length) && length >= 0);
  },
);
