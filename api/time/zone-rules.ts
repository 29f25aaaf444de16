// A zone's rules as a table of offsets. Unlike Node's own zone data, a table can be stored and compared.
import { DAY_MS } from "./cycles.ts";
import { firstWhere, type Range } from "./ranges.ts";

/** Equal rules are the same object. */
export interface ZoneRules {
  /** The times at which the offset changes, in order. */
  changes: readonly number[];
  /** What the clocks are ahead of UTC before each change, and after the last. */
  offsetsMs: readonly number[];
  /** The stored form: both lists as JSON. */
  text: string;
}

/** From 2101 on, every zone changes by the calendar alone, and these 28 years hold each of the 14 calendars. */
const MODEL_YEARS = Array.from({ length: 28 }, (_, i) => 2101 + i);

/** The earliest change of any zone is Manila's, in 1844. */
const TABULATED: Range = { from: Date.UTC(1844, 0), to: Date.UTC(2129, 0) };

/** No offset has lasted less than six days, so a probe this often finds every change. */
const PROBE_MS = 4 * DAY_MS;

const distinct = new Map<string, ZoneRules>();

export function parseRules(text: string): ZoneRules {
  const rules = distinct.get(text) ?? { ...JSON.parse(text), text };
  distinct.set(text, rules);
  return rules;
}

const rulesFrom = (changes: number[], offsetsMs: number[]) => parseRules(JSON.stringify({ changes, offsetsMs }));

export const UTC_RULES = rulesFrom([], [0]);

/** Of "GMT", "GMT+05:30" or "GMT-03:50:40". */
function offsetMsOfName(name: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = name.slice("GMT+".length).split(":").map(Number);
  return (name.includes("-") ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

/** Node does not list a zone's changes, so they are searched for. Luxon's `offset` would take ten times as long. */
export function rulesInNode(timeZone: string): ZoneRules {
  const { format } = new Intl.DateTimeFormat("en-US", { timeZone, second: "numeric", timeZoneName: "longOffset" });
  function nameAt(time: number): string {
    const text = format(time);
    return text.slice(text.indexOf("GMT"));
  }
  let name = nameAt(TABULATED.from);
  const changes: number[] = [];
  const offsetsMs = [offsetMsOfName(name)];
  for (let before = TABULATED.from; before < TABULATED.to; ) {
    let after = before + PROBE_MS;
    if (nameAt(after) !== name) {
      while (after - before > 1000) {
        const middle = Math.floor((before + after) / 2000) * 1000;
        if (nameAt(middle) === name) before = middle;
        else after = middle;
      }
      name = nameAt(after);
      changes.push(after);
      offsetsMs.push(offsetMsOfName(name));
    }
    before = after;
  }
  return rulesFrom(changes, offsetsMs);
}

/** Two years have the same calendar if 1 January and 1 March fall on the same weekdays in both. */
const calendarOf = (year: number) => [0, 2].map((month) => new Date(Date.UTC(year, month)).getUTCDay()).join();

const MODEL_YEAR_BY_CALENDAR = new Map(MODEL_YEARS.map((year) => [calendarOf(year), year]));

/** The same date and time in a year of the table that has the same calendar. */
function inModelYear(time: number): number {
  const year = new Date(time).getUTCFullYear();
  return time - Date.UTC(year, 0) + Date.UTC(MODEL_YEAR_BY_CALENDAR.get(calendarOf(year)) as number, 0);
}

/** What the clocks are ahead of UTC at a time. */
export function offsetIn({ changes, offsetsMs }: ZoneRules, time: number): number {
  const tabulated = time < TABULATED.to ? time : inModelYear(time);
  return offsetsMs[firstWhere(changes, (change) => change > tabulated)] as number;
}

/** When the clocks show `wall`. A skipped time moves forward by the skip; a repeated one is its first. */
export function instantIn(rules: ZoneRules, wall: number): number {
  const before = offsetIn(rules, wall - DAY_MS);
  if (offsetIn(rules, wall - before) === before) return wall - before;
  const after = offsetIn(rules, wall + DAY_MS);
  return offsetIn(rules, wall - after) === after ? wall - after : wall - before;
}
