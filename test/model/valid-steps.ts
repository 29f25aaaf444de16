// Which steps make sense at a point in a script. Both drawing and shrinking leave out those that do not.
import { followsCalendar, type Grid, intervalAt } from "./cycles.ts";
import { columnDdl } from "./ddl.ts";
import { findColumn, holdsExactly, templatesOf, type Value } from "./definitions.ts";
import { isSound } from "./soundness.ts";
import { MINUTE } from "./spans.ts";
import type { Component, Edit, Step, Store } from "./store.ts";
import { findComponent, schemaAfter, streamGrid, writtenSamples } from "./store.ts";

const isSameGrid = (a: Grid, b: Grid) =>
  a.zone === b.zone || (!followsCalendar(a) && intervalAt(a, 0).from === intervalAt(b, 0).from);

/** The written streams whose samples a change of zone would leave off their grid. */
export function strandedBy(store: Store, step: Extract<Step, { kind: "update" | "rezone" }>) {
  const { template, zone } = step;
  const moves = (each: Component) => each.template === template && ("id" in step ? each.id === step.id : !each.zone);
  return store.components.filter(moves).flatMap((component) =>
    store.schema
      .filter((column) => column.template === template && writtenSamples(component, column.name).length > 0)
      .filter((column) => {
        const [grid, { kind }] = [streamGrid(store, column, component.id), column];
        return zone && grid && typeof kind === "object" && !kind.zone && !isSameGrid(grid, { ...grid, zone });
      })
      .map((column) => ({ template, component: component.id, stream: column.name })),
  );
}

function isValidEdit({ schema, zones }: Store, edit: Edit): boolean {
  const { template, name, derivation } = edit.column;
  const old = findColumn(schema, template, name);
  if ((old === undefined) !== (edit.kind === "add")) return false;
  if (old && edit.kind === "alter") {
    const keepsKind = derivation !== undefined || old.kind === edit.column.kind;
    // Whether altering a kicker saves it anew is not stated.
    const hasStart = derivation?.variables.length !== 0 || derivation.effective !== undefined;
    if (!keepsKind || !hasStart || columnDdl(old) === columnDdl(edit.column)) return false;
  }
  const after = schemaAfter(schema, edit);
  return templatesOf(after).length === templatesOf(schema).length && isSound(after, zones);
}

export function isValidStep(store: Store, step: Step): boolean {
  if ("column" in step) return isValidEdit(store, step);
  if ("ref" in step) {
    const { template, component, stream } = step.ref;
    const column = findColumn(store.schema, template, stream);
    if (!column) return false;
    if (step.kind === "delete") return findComponent(store, template, component) !== undefined;
    if (step.kind === "write now") return column.kind === "POINT" && holdsExactly(column.type, step.value);
    const grid = streamGrid(store, column, component);
    const fits = ([time, value]: [number, Value]) =>
      holdsExactly(column.type, value) && (!grid || intervalAt(grid, time).from === time);
    return step.samples.length > 0 && step.samples.every(fits);
  }
  if ("template" in step && !templatesOf(store.schema).includes(step.template)) return false;
  switch (step.kind) {
    case "update":
      return findComponent(store, step.template, step.id) !== undefined && strandedBy(store, step).length === 0;
    case "rezone":
      return isSound(store.schema, { ...store.zones, [step.template]: step.zone }) && !strandedBy(store, step).length;
    case "unload":
      return store.loads.some(({ map, time }) => map === step.map && time === step.time);
    case "clock":
      return step.time >= store.now + MINUTE;
    default:
      return true;
  }
}
