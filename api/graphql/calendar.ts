import { cycleDdl, filterDdl } from "../language/calendar-ddl.ts";
import { BUILT_IN_CYCLES, type Cycle, type CycleUnit } from "../time/cycles.ts";
import type { TimeFilter } from "../time/filters.ts";
import { writeStamp } from "../time/stamps.ts";
import { builder } from "./builder.ts";

const CycleUnitEnum = builder.enumType("CycleUnit", {
  description: "What a cycle counts.",
  values: {
    SECOND: { description: "Of fixed length." },
    MINUTE: { description: "Of fixed length." },
    HOUR: { description: "Of fixed length." },
    DAY: { description: "Follows the calendar." },
    WEEK: { description: "Follows the calendar." },
    MONTH: { description: "Follows the calendar." },
    YEAR: { description: "Follows the calendar." },
  } satisfies Record<CycleUnit, unknown>,
});

const OWN_ZONE = "Null for the zone of the component that it is used on.";

const wallClock = (wallMs: number) => writeStamp(wallMs).slice(0, -1);

const timeOfDay = (sinceMidnightMs: number) => wallClock(sinceMidnightMs).slice("1970-01-01T".length);

const CycleType = builder.objectRef<Cycle>("Cycle").implement({
  description: "Cuts time into intervals.",
  fields: (t) => ({
    name: t.exposeString("name", { description: "Case-sensitive." }),
    count: t.exposeFloat("count", { description: "How many units an interval lasts." }),
    unit: t.expose("unit", { type: CycleUnitEnum, description: "What it counts." }),
    anchor: t.string({
      description: "The local time of one boundary, such as `2001-01-01T00:00:00`.",
      resolve: (cycle) => wallClock(cycle.anchor),
    }),
    zone: t.exposeString("zone", { nullable: true, description: OWN_ZONE }),
    builtIn: t.boolean({ description: "False if DDL created it.", resolve: ({ name }) => BUILT_IN_CYCLES.has(name) }),
    ddl: t.string({
      nullable: true,
      description: "The statement that creates it. Null if it is built in.",
      resolve: (cycle) => (BUILT_IN_CYCLES.has(cycle.name) ? null : cycleDdl(cycle)),
    }),
  }),
});

const TimeFilterType = builder.objectRef<TimeFilter>("TimeFilter").implement({
  description: "Keeps the samples whose local time meets every clause. A clause that is null keeps all.",
  fields: (t) => ({
    name: t.exposeString("name", { description: "Case-sensitive." }),
    weekdays: t.exposeIntList("weekdays", { nullable: true, description: "1 is Monday." }),
    hoursFrom: t.string({
      nullable: true,
      description: "The first time of day that it keeps, such as `22:00:00`.",
      resolve: ({ hours }) => hours && timeOfDay(hours.from),
    }),
    hoursTo: t.string({
      nullable: true,
      description: "The first time of day that it leaves out. Unless it is after `hoursFrom`, it is on the next day.",
      resolve: ({ hours }) => hours && timeOfDay(hours.to),
    }),
    months: t.exposeIntList("months", { nullable: true, description: "1 is January." }),
    exceptDates: t.stringList({
      description: "Local dates that it leaves out, such as `2025-12-25`.",
      resolve: ({ exceptDates }) => exceptDates.map((midnight) => wallClock(midnight).slice(0, "2025-12-25".length)),
    }),
    zone: t.exposeString("zone", { nullable: true, description: OWN_ZONE }),
    ddl: t.string({ description: "The statement that creates it.", resolve: filterDdl }),
  }),
});

builder.queryFields((t) => ({
  cycles: t.field({
    type: [CycleType],
    description: "The built-in cycles, then those that DDL created.",
    resolve: async (_, __, { engine }) => [...BUILT_IN_CYCLES.values(), ...(await engine.catalog()).cycles.values()],
  }),
  timeFilters: t.field({
    type: [TimeFilterType],
    description: "Every time filter.",
    resolve: async (_, __, { engine }) => [...(await engine.catalog()).filters.values()],
  }),
}));
