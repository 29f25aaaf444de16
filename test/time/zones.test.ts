import { IANAZone } from "luxon";
import { expect, test } from "vitest";
import { MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { BUILT_IN_CYCLES, type Cycle, DAY_MS } from "../../api/time/cycles.ts";
import { passingRanges, type TimeFilter } from "../../api/time/filters.ts";
import { gridOf } from "../../api/time/grid.ts";
import { isIanaName } from "../../api/time/zone-names.ts";
import { offsetIn, parseRules, rulesInNode } from "../../api/time/zone-rules.ts";
import { NODE_ZONE_DATA, offerEdition, offsetMs } from "../../api/time/zones.ts";
import { seeded } from "../support/random.ts";
import { HOUR } from "./wall-clock.ts";

// The earliest change, the shortest summer, changes listed until 2087, an offset with seconds, and a skipped day.
const ZONES = ["Asia/Manila", "America/Boa_Vista", "Africa/Casablanca", "Africa/Monrovia", "Pacific/Apia"];

test.each([...ZONES, "Europe/London", "America/Santiago"])(
  "the table of %s gives Node's offset at any time",
  (zone) => {
    const rules = rulesInNode(zone);
    const random = seeded(1);
    const days = (MAX_TIME - MIN_TIME) / DAY_MS;
    const times = [
      ...rules.changes.flatMap((change) => [change - 1, change]),
      ...Array.from({ length: 2000 }, () => MIN_TIME + random(days) * DAY_MS + random(DAY_MS)),
      ...[2000, 2128, 2129, 2200, 2400].flatMap((year) =>
        Array.from({ length: 366 }, (_, i) => Date.UTC(year, 0, i, 12)),
      ),
    ];
    const inNode = times.map((time) => Math.round(IANAZone.create(zone).offset(time) * 60_000));
    expect(times.map((time) => offsetIn(rules, time))).toEqual(inNode);
  },
);

test("newer rules replace what was cached for a zone, and older ones are passed over", () => {
  const zone = "Asia/Dubai";
  const day = BUILT_IN_CYCLES.get("day") as Cycle;
  const hours = { from: 0, to: HOUR };
  const filter: TimeFilter = { name: "f", weekdays: null, hours, months: null, exceptDates: [], zone: null };
  const seen = () => [
    offsetMs(zone, 0) / HOUR,
    gridOf(day, zone).endOf(0) / HOUR,
    passingRanges(filter, zone, { from: 0, to: DAY_MS })[0].from / HOUR,
  ];
  const rules = parseRules(JSON.stringify({ changes: [], offsetsMs: [5 * HOUR] }));
  offerEdition(zone, { release: "2020a", rules });
  expect(seen()).toEqual([4, 20, 20]);
  offerEdition(zone.toUpperCase(), { release: `${NODE_ZONE_DATA}z`, rules });
  expect(seen()).toEqual([5, 19, 19]);
});

test("of the names that Node takes, only IANA's count", () => {
  const others = ["BST", "ist", "PST", "SystemV/EST5", "US/Pacific-New", "Canada/East-Saskatchewan", "+01:00", "+01"];
  expect(others.filter(isIanaName)).toEqual([]);
  const iana = [...Intl.supportedValuesOf("timeZone"), "UTC", "utc", "CET", "EST", "GB", "Cuba", "US/Pacific", "GMT+0"];
  expect(iana.filter(isIanaName)).toEqual(iana);
});
