// Random histories of a small fleet: meters belong to customers, customers to sites, and sites to each other.
import fc from "fast-check";
import { type Cycle, intervalAt, intervalsThrough } from "./cycles.ts";
import { cycleOf } from "./defaults.ts";
import { type Column, inputOf, isDerived, type Schema, type Value } from "./definitions.ts";
import {
  choice,
  columnChoices,
  type Drawn,
  derivedColumn,
  isSound,
  optional,
  pick,
  rollupChoice,
} from "./random-definitions.ts";
import type { Script } from "./script.ts";
import { applyStep, findComponent, type Step, type Store, schemaAfter, writtenSamples } from "./store.ts";

const FLEET = [
  { template: "meter", ids: ["1", "2", "3"], link: "owner", references: "customer" },
  { template: "customer", ids: ["1", "2"], link: "home", references: "site" },
  { template: "site", ids: ["1", "2", "3"], link: "parent", references: "site" },
];

const idsOf = (name: string) => FLEET.flatMap(({ template, ids }) => (template === name ? ids : []));

/** Few times, all boundaries of some cycle, so that samples, links and windows often meet. */
function calendar(cycles: Cycle[], first: string, last: string) {
  const starts = cycles.flatMap((cycle) => intervalsThrough(cycle, Date.parse(first), Date.parse(last)));
  return { cycles, times: starts.map(({ from }) => from).sort((a, b) => a - b) };
}

const CALENDARS = [
  calendar(["15min", "30min", "hour"], "2025-06-01T00:00Z", "2025-06-01T03:59Z"),
  calendar(["5min", "15min", "hour"], "1969-12-31T23:00Z", "1970-01-01T00:59Z"),
  // Weeks straddle months.
  calendar(["week", "month", "quarter"], "2024-01-01T00:00Z", "2024-05-31T00:00Z"),
];

const timeChoice = fc.record({ boundary: choice, offMs: fc.constantFrom(0, 0, 0, 0, 0, 0, -1, 1) });
const sampleChoice = fc.record({
  time: timeChoice,
  value: choice,
  isNull: fc.constantFrom(false, false, false, false, true),
});
const samplesChoice = (maxLength: number) => fc.array(sampleChoice, { maxLength, size: "max" });
const place = { column: choice, id: choice };
const weighted = <T>(weight: number, arbitrary: fc.Arbitrary<T>) => ({ weight, arbitrary });
const kind = <const K>(name: K) => fc.constant(name);

const stepChoices = fc.oneof(
  weighted(8, fc.record({ kind: kind("settle") })),
  weighted(10, fc.record({ kind: kind("write"), ...place, samples: samplesChoice(3) })),
  weighted(2, fc.record({ kind: kind("overwrite"), ...place, which: choice, sample: sampleChoice })),
  weighted(3, fc.record({ kind: kind("delete"), ...place, ends: fc.tuple(timeChoice, timeChoice) })),
  weighted(1, fc.record({ kind: kind("create"), ...place })),
  weighted(1, fc.record({ kind: kind("remove"), ...place })),
  weighted(2, fc.record({ kind: kind("define"), column: choice, definition: columnChoices })),
  weighted(1, fc.record({ kind: kind("drop"), column: choice })),
);

const templateChoices = fc.record({
  cycle: choice,
  rollups: fc.tuple(rollupChoice, rollupChoice),
  linkCycle: optional(optional(choice)),
  linkType: fc.constantFrom("STRING" as const, "LONG" as const),
});

const scriptChoices = fc.record({
  calendar: fc.constantFrom(...CALENDARS),
  templates: fc.tuple(...FLEET.map(() => templateChoices)),
  derived: fc.array(fc.record({ template: choice, definition: columnChoices }), {
    minLength: 1,
    maxLength: 6,
    size: "max",
  }),
  /** A first write to each stream of each component, so that the steps have a history to repair. */
  history: fc.tuple(...FLEET.flatMap(({ ids }) => ids.flatMap(() => [8, 10, 4].map(samplesChoice)))),
  steps: fc.array(stepChoices, { maxLength: 30, size: "max" }),
});

type Choices = Drawn<typeof scriptChoices>;

function schemaOf({ calendar: { cycles }, templates, derived }: Choices): Schema {
  const schema = FLEET.flatMap(({ template, link, references }, i): Schema => {
    const { cycle, rollups, linkCycle, linkType } = templates[i];
    const linkKind = linkCycle === undefined ? undefined : pick(cycles, linkCycle);
    return [
      { template, name: "spot", type: "DOUBLE", rollup: rollups[0] },
      { template, name: "grid", type: "DOUBLE", rollup: rollups[1], kind: pick([cycles[0], ...cycles], cycle) },
      { template, name: link, type: linkType, kind: linkKind, references },
    ];
  });
  for (const [i, { template, definition }] of derived.entries()) {
    schema.push(derivedColumn(schema, { template: pick(FLEET, template).template, name: `d${i}` }, cycles, definition));
  }
  return schema;
}

const timeOf = (choices: Choices, time: Drawn<typeof timeChoice>) =>
  pick(choices.calendar.times, time.boundary) + time.offMs;

function valueFor(column: Column, { value, isNull }: Drawn<typeof sampleChoice>): Value {
  if (isNull) return null;
  // Tenths make the order of a sum matter; small whole numbers give ties and zeros.
  if (!column.references) return value % 2 ? (value - 200) / 10 : (value / 2) % 5;
  const id = pick(idsOf(column.references), value);
  return column.type === "LONG" ? Number(id) : id;
}

const refOf = (column: Column, component: string) => ({ template: column.template, component, stream: column.name });

function writeSteps(choices: Choices, column: Column, id: string, drawn: Drawn<typeof sampleChoice>[]): Step[] {
  const cycle = cycleOf([], column);
  const samples = drawn.map((sample): [number, Value] => {
    const time = timeOf(choices, sample.time);
    return [cycle ? intervalAt(cycle, time).from : time, valueFor(column, sample)];
  });
  return samples.length > 0 ? [{ kind: "write", ref: refOf(column, id), samples }] : [];
}

type StepChoices = Drawn<typeof stepChoices>;

function schemaSteps(choices: Choices, schema: Schema, slot: Column, step: StepChoices): Step[] {
  const existing = schema.find(({ name }) => name === slot.name);
  const others = schema.filter((column) => column !== existing);
  if (step.kind === "define") {
    const column = derivedColumn(others, slot, choices.calendar.cycles, step.definition);
    const edit = { kind: existing ? ("alter" as const) : ("add" as const), column };
    return isSound(schemaAfter(schema, edit)) ? [edit] : [];
  }
  const isRead = others.some((column) =>
    column.derivation?.variables.some((each) => inputOf(schema, column, each) === existing),
  );
  return existing && !isRead ? [{ kind: "drop", column: existing }] : [];
}

/** None, if the choice makes no sense at this point. */
function stepsOf(choices: Choices, first: Schema, store: Store, step: StepChoices): Step[] {
  if (step.kind === "settle") return [{ kind: "settle" }];
  if (step.kind === "define" || step.kind === "drop") {
    return schemaSteps(choices, store.schema, pick(first.filter(isDerived), step.column), step);
  }
  const column = pick(
    first.filter((each) => !isDerived(each)),
    step.column,
  );
  const id = pick(idsOf(column.template), step.id);
  if (step.kind === "write") return writeSteps(choices, column, id, step.samples);
  if (step.kind === "create" || step.kind === "remove") return [{ kind: step.kind, template: column.template, id }];

  const component = findComponent(store, column.template, id);
  const stored = component ? writtenSamples(component, column.name) : [];
  if (stored.length === 0) return [];
  const ref = refOf(column, id);
  if (step.kind === "overwrite") {
    return [{ kind: "write", ref, samples: [[pick(stored, step.which)[0], valueFor(column, step.sample)]] }];
  }
  const [from, to] = step.ends.map((end) => timeOf(choices, end)).sort((a, b) => a - b);
  return [{ kind: "delete", ref, from, to: Math.max(to, from + 1) }];
}

function scriptOf(choices: Choices): Script {
  const schema = schemaOf(choices);
  const store: Store = { schema, components: [] };
  const steps: Step[] = [];
  const take = (some: Step[]) => {
    for (const step of some) applyStep(store, step);
    steps.push(...some);
  };
  // The last ids come first, so that the order of creation is not that of the ids.
  const streams = FLEET.flatMap(({ template, ids }) =>
    ids
      .toReversed()
      .flatMap((id) =>
        schema.filter((each) => each.template === template && !isDerived(each)).map((column) => ({ column, id })),
      ),
  );
  for (const [i, { column, id }] of streams.entries()) take(writeSteps(choices, column, id, choices.history[i]));
  for (const step of choices.steps) take(stepsOf(choices, schema, store, step));
  return { schema, steps: [...steps, { kind: "settle" }] };
}

export const scripts: fc.Arbitrary<Script> = scriptChoices.map(scriptOf);
