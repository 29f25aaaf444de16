// The stored data and definitions, and the steps that change them.
import { type Grid, gridOf } from "./cycles.ts";
import { cycleOf } from "./defaults.ts";
import { type Column, columnOf, type Schema, type Type, type Value, type Zones } from "./definitions.ts";

export interface Component {
  template: string;
  id: string;
  zone?: string;
  folder?: string;
  /** By stream, then by time. */
  written: Map<string, Map<number, { value: Value; type: Type }>>;
}

/** All that there is before the first step. */
export interface Setup {
  schema: Schema;
  zones: Zones;
  now: number;
}

export interface Store extends Setup {
  /** In the order of their creation. */
  components: Component[];
  /** In time order. */
  loads: { map: string; time: number; entries: Record<string, Value> }[];
  savedAt: Map<Column, number>;
}

export interface Ref {
  template: string;
  component: string;
  stream: string;
}

export type Edit = { kind: "add" | "alter" | "drop"; column: Column };

export type Step =
  | { kind: "write"; ref: Ref; samples: [time: number, value: Value][] }
  | { kind: "write now"; ref: Ref; value: Value }
  | { kind: "delete"; ref: Ref; from: number; to: number }
  | { kind: "create" | "remove"; template: string; id: string }
  | { kind: "update"; template: string; id: string; zone?: string; folder?: string }
  | { kind: "rezone"; template: string; zone: string }
  | { kind: "load"; map: string; time: number; entries: Record<string, Value> }
  | { kind: "unload"; map: string; time: number }
  | { kind: "clock"; time: number }
  | Edit
  | { kind: "settle" };

export const newStore = ({ schema, zones, now }: Setup): Store => ({
  schema,
  zones,
  now,
  components: [],
  loads: [],
  savedAt: new Map(schema.map((column) => [column, now])),
});

export const findComponent = (store: Store, template: string, id: string) =>
  store.components.find((each) => each.template === template && each.id === id);

/** Undefined if neither the component nor its table names one. */
export const namedZone = (store: Store, template: string, id: string) =>
  findComponent(store, template, id)?.zone ?? store.zones[template];

export function streamGrid(store: Store, column: Column, id: string): Grid | undefined {
  const cycle = cycleOf(store.schema, column);
  return cycle && gridOf(cycle, namedZone(store, column.template, id) ?? "UTC");
}

export const writtenSamples = (component: Component | undefined, stream: string) =>
  [...(component?.written.get(stream) ?? [])]
    .map(([time, sample]) => ({ time, ...sample }))
    .sort((a, b) => a.time - b.time);

export const lookup = (store: Store, map: string, key: Value, time: number): Value =>
  key === null ? null : (store.loads.findLast((load) => load.map === map && load.time <= time)?.entries[key] ?? null);

function ensureComponent(store: Store, template: string, id: string): Component {
  const component = findComponent(store, template, id) ?? { template, id, written: new Map() };
  if (!store.components.includes(component)) store.components.push(component);
  return component;
}

function write(store: Store, ref: Ref, samples: [number, Value][]) {
  const { references, type, kind = "REGULAR" } = columnOf(store.schema, ref.template, ref.stream);
  const storesNulls = references !== undefined && kind === "REGULAR";
  const { written } = ensureComponent(store, ref.template, ref.component);
  const stream = written.get(ref.stream) ?? new Map();
  written.set(ref.stream, stream);
  for (const [time, value] of samples) {
    if (value === null && !storesNulls) stream.delete(time);
    else stream.set(time, { value, type });
  }
}

export function schemaAfter(schema: Schema, { kind, column }: Edit): Schema {
  if (kind === "add") return [...schema, column];
  const old = columnOf(schema, column.template, column.name);
  return kind === "drop" ? schema.filter((each) => each !== old) : schema.map((each) => (each === old ? column : each));
}

export function applyStep(store: Store, step: Step) {
  switch (step.kind) {
    case "write":
      write(store, step.ref, step.samples);
      break;
    case "write now":
      write(store, step.ref, [[store.now, step.value]]);
      break;
    case "delete": {
      const stream = findComponent(store, step.ref.template, step.ref.component)?.written.get(step.ref.stream);
      for (const time of stream?.keys() ?? []) if (step.from <= time && time < step.to) stream?.delete(time);
      break;
    }
    case "create":
      ensureComponent(store, step.template, step.id);
      break;
    case "remove":
      store.components = store.components.filter((each) => each !== findComponent(store, step.template, step.id));
      break;
    case "update": {
      const component = ensureComponent(store, step.template, step.id);
      component.zone = step.zone ?? component.zone;
      component.folder = step.folder ?? component.folder;
      break;
    }
    case "rezone":
      store.zones = { ...store.zones, [step.template]: step.zone };
      break;
    case "load":
    case "unload":
      store.loads = store.loads.filter(({ map, time }) => map !== step.map || time !== step.time);
      if (step.kind === "load") store.loads = [...store.loads, step].sort((a, b) => a.time - b.time);
      break;
    case "clock":
      store.now = step.time;
      break;
    case "add":
    case "alter":
    case "drop":
      store.schema = schemaAfter(store.schema, step);
      store.savedAt.set(step.column, store.now);
      break;
  }
}
