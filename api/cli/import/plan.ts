// Decides once, for the file and for each column, all that the rows are then read by.

import type { Client } from "../../client/client.ts";
import type { TemplateFacts } from "../../client/operations.ts";
import { createWallClock, type WallClock } from "../../client/times.ts";
import { Refusal } from "../../errors.ts";
import { boundsAt, type TimeBounds } from "../../time/bounds.ts";
import { type CellReader, cellReaderOf, isNumeric } from "./cells.ts";
import { type Clock, type ClockRules, createClock, intervalMs } from "./clock.ts";
import { type GridFinder, gridsOf, ownZonesOf } from "./grids.ts";
import { type Keys, type Mapping, mappingsOf } from "./layout.ts";
import type { ImportOptions } from "./options.ts";
import type { Source } from "./source.ts";
import { createSpellingReader } from "./spellings.ts";
import { type Conventions, survey } from "./survey.ts";
import type { Table } from "./table.ts";

export interface Destination extends Mapping {
  /** Its place in the plan's `streams`. */
  stream: number;
  read: CellReader;
  /** The cycle whose intervals its times must start. */
  cycle: string | null;
  bounds: TimeBounds;
}

export interface Plan extends Conventions {
  template: string;
  table: Table;
  keys: Keys;
  streams: string[];
  destinations: Destination[];
  /** The destinations that share a component, and so a time. */
  groups: { component: string | null; destinations: Destination[] }[];
  timeText(cells: string[]): string;
  clockOf(component: string): Clock;
  gridOf: GridFinder;
  /** These fill as the rows are read. `targets` holds the links' ids by template, with `--create-targets`. */
  clocks: Map<string, Clock>;
  zonesUsed: Set<string>;
  passedOnce: Set<string>;
  targets: Map<string, Set<string>>;
}

function timeTextOf([date, time, extra]: number[], at = ""): Plan["timeText"] {
  if (extra !== undefined) throw new Refusal("BAD_VALUE", "--time-column takes one column, or a date's and a time's.");
  if (date === undefined) return () => at;
  if (time === undefined) return (cells) => (cells[date] as string).trim();
  return (cells) => {
    const [day, clock] = [(cells[date] as string).trim(), (cells[time] as string).trim()];
    if (day && !clock) throw new Refusal("BAD_VALUE", `the date ${day} has no time of day beside it.`);
    return day || clock ? `${day} ${clock}` : "";
  };
}

function collecting(read: CellReader, template: string, targets: Plan["targets"]): CellReader {
  const ids = targets.get(template) ?? new Set<string>();
  targets.set(template, ids);
  return (cell, component) => {
    const value = read(cell, component);
    if (typeof value === "string" && value !== "") ids.add(value);
    return value;
  };
}

export async function planImport(
  client: Client,
  template: TemplateFacts,
  { source, table, keys }: { source: Source; table: Table; keys: Keys },
  options: ImportOptions,
): Promise<Plan> {
  const mappings = mappingsOf(template, table.header, keys, options);
  const indexesWhere = (test: (mapping: Mapping) => boolean) => mappings.filter(test).map(({ index }) => index);
  const dates = [...keys.time.slice(0, 1), ...indexesWhere(({ column }) => column.type === "DATETIME")];
  const numbers = indexesWhere(({ column }) => isNumeric(column));
  const conventions = await survey(source, table, { dates, numbers }, options);
  const ownZones = await ownZonesOf(client, template);
  const spell = createSpellingReader(conventions.dateOrder, options.epoch);
  const rules: ClockRules = { ...options, spell, lengthMs: intervalMs(options.intervalEnd), passedOnce: new Set() };
  const wallClocks = new Map<string, WallClock>(options.zone ? [[options.zone, createWallClock(options.zone)]] : []);
  const [clocks, zonesUsed, targets] = [new Map<string, Clock>(), new Set<string>(), new Map<string, Set<string>>()];

  function newClock(component: string, own: ClockRules): Clock {
    const zone = options.zone ?? ownZones.get(component) ?? template.zone;
    if (!zone) return createClock(own, null, () => {});
    const wallClock = wallClocks.get(zone) ?? createWallClock(zone);
    wallClocks.set(zone, wallClock);
    return createClock(own, wallClock, () => zonesUsed.add(zone));
  }

  function clockOf(component: string): Clock {
    let clock = clocks.get(component);
    if (!clock) {
      clock = newClock(component, rules);
      clocks.set(component, clock);
    }
    return clock;
  }

  /** A time that is a value stands alone: no other row says anything about it. */
  function readMoment(text: string, component: string): number | null {
    const clock = newClock(component, { ...rules, lengthMs: 0 });
    const time = clock.read(text);
    clock.finish();
    return time;
  }

  const streams = [...new Set(mappings.map(({ column }) => column.name))];
  const bounded = { ...template, earliest: template.earliest === null ? null : Date.parse(template.earliest) };
  const boundsOf = boundsAt(Date.now());
  const destinations = mappings.map((mapping) => {
    const { column } = mapping;
    const plain = cellReaderOf(column, conventions.decimal, readMoment);
    const read = options.createTargets && column.references ? collecting(plain, column.references, targets) : plain;
    const bounds = boundsOf({ ...column, template: bounded });
    return { ...mapping, read, bounds, stream: streams.indexOf(column.name), cycle: column.snap ? null : column.cycle };
  });
  const groups = new Map<string | null, Destination[]>();
  for (const each of destinations) groups.set(each.component, [...(groups.get(each.component) ?? []), each]);
  return {
    ...conventions,
    template: template.name,
    table,
    keys,
    streams,
    destinations,
    groups: [...groups].map(([component, own]) => ({ component, destinations: own })),
    timeText: timeTextOf(keys.time, options.at),
    clockOf,
    gridOf: await gridsOf(client, template, ownZones),
    clocks,
    zonesUsed,
    passedOnce: rules.passedOnce,
    targets,
  };
}
