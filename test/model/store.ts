// The stored data and definitions, and the steps that change them.
import { type Column, columnOf, type Schema, type Value } from "./definitions.ts";

export interface Component {
  template: string;
  id: string;
  /** By stream, then by time. */
  written: Map<string, Map<number, Value>>;
}

export interface Store {
  schema: Schema;
  /** In the order of their creation. */
  components: Component[];
}

export interface Ref {
  template: string;
  component: string;
  stream: string;
}

export type Step =
  | { kind: "write"; ref: Ref; samples: [time: number, value: Value][] }
  | { kind: "delete"; ref: Ref; from: number; to: number }
  | { kind: "create" | "remove"; template: string; id: string }
  | { kind: "add" | "alter" | "drop"; column: Column }
  | { kind: "settle" };

export const findComponent = (store: Store, template: string, id: string) =>
  store.components.find((each) => each.template === template && each.id === id);

export const writtenSamples = (component: Component, stream: string) =>
  [...(component.written.get(stream) ?? [])].sort(([a], [b]) => a - b);

function ensureComponent(store: Store, template: string, id: string): Component {
  const component = findComponent(store, template, id) ?? { template, id, written: new Map() };
  if (!store.components.includes(component)) store.components.push(component);
  return component;
}

function write(store: Store, ref: Ref, samples: [number, Value][]) {
  const { references, kind = "REGULAR" } = columnOf(store.schema, ref.template, ref.stream);
  const storesNulls = references !== undefined && kind === "REGULAR";
  const { written } = ensureComponent(store, ref.template, ref.component);
  const stream = written.get(ref.stream) ?? new Map();
  written.set(ref.stream, stream);
  for (const [time, value] of samples) {
    if (value === null && !storesNulls) stream.delete(time);
    else stream.set(time, value);
  }
}

export function schemaAfter(schema: Schema, { kind, column }: Extract<Step, { column: Column }>): Schema {
  if (kind === "add") return [...schema, column];
  const old = columnOf(schema, column.template, column.name);
  return kind === "drop" ? schema.filter((each) => each !== old) : schema.map((each) => (each === old ? column : each));
}

export function applyStep(store: Store, step: Step) {
  switch (step.kind) {
    case "write":
      write(store, step.ref, step.samples);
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
    case "add":
    case "alter":
    case "drop":
      store.schema = schemaAfter(store.schema, step);
      break;
  }
}
