// Random changes to a small fleet: meters belong to customers, customers to sites, and sites to each other.
import { intervalAt } from "./cycles.ts";
import { type Column, findColumn, isDerived, precedentsOf, type Type, type Value } from "./definitions.ts";
import { MAP, WORDS } from "./formulas.ts";
import { drawColumn, FOLDERS } from "./random-definitions.ts";
import { drawTime, type Feature, type Scene } from "./scenes.ts";
import { MINUTE } from "./spans.ts";
import { findComponent, type Step, type Store, streamGrid, writtenSamples } from "./store.ts";
import { strandedBy } from "./valid-steps.ts";

export const FLEET = [
  { template: "meter", ids: ["1", "2", "3"], link: "owner", references: "customer" },
  { template: "customer", ids: ["1", "2"], link: "home", references: "site" },
  { template: "site", ids: ["1", "2", "3"], link: "parent", references: "site" },
];

export const MOST_DERIVED = 7;

export const NUMBER_TYPES: Type[] = ["INTEGER", "INTEGER", "LONG", "FLOAT", "DOUBLE"];

export const idsOf = (name: string) => FLEET.flatMap(({ template, ids }) => (template === name ? ids : []));

function drawValue(scene: Scene, { type, references, counter }: Column): Value {
  if (references) return type === "LONG" ? Number(scene.pick(idsOf(references))) : scene.pick(idsOf(references));
  if (type === "STRING") return scene.pick(WORDS);
  // Few enough for runs of equal readings, for spikes, and for falls by a little and to just under, exactly and over half.
  if (counter) return scene.pick([0, 0, 3, 19, 20, 30, 39.9, 40, 40, 40.1, 41, 60, 95, 900]);
  if (type === "FLOAT") return scene.below(40) / 4;
  // Tenths make the order of a sum matter; small whole numbers give ties and zeros.
  return type === "DOUBLE" && scene.chance(0.5) ? (scene.below(840) - 200) / 10 : scene.below(5);
}

const drawValueOrNull = (scene: Scene, column: Column) => (scene.chance(0.15) ? null : drawValue(scene, column));

const refOf = (column: Column, component: string) => ({ template: column.template, component, stream: column.name });

export function drawWrite(scene: Scene, store: Store, column: Column, id: string, most: number): Step {
  const grid = streamGrid(store, column, id);
  const samples = scene.some(1, most, (): [number, Value] => {
    const time = drawTime(scene);
    return [grid ? intervalAt(grid, time).from : time, drawValueOrNull(scene, column)];
  });
  return { kind: "write", ref: refOf(column, id), samples };
}

/** A sample at one time for most of the streams that are read, as a fleet reports. */
export function drawRound(scene: Scene, store: Store, time: number): Step[] {
  const reporting = store.schema.filter((column) => !isDerived(column) && !column.references && isRead(store, column));
  return reporting.flatMap((column) =>
    idsOf(column.template)
      .filter(() => scene.chance(0.85))
      .map((id): Step => {
        const grid = streamGrid(store, column, id);
        const start = grid ? intervalAt(grid, time).from : time;
        return { kind: "write", ref: refOf(column, id), samples: [[start, drawValue(scene, column)]] };
      }),
  );
}

export function drawLoad(scene: Scene): Step {
  const entries = Object.fromEntries(scene.some(1, 4, () => [scene.pick(WORDS.slice(0, 3)), scene.below(40) / 2]));
  return { kind: "load", map: MAP, time: drawTime(scene), entries };
}

export const isRead = (store: Store, column: Column) =>
  store.schema.some((each) => precedentsOf(store.schema, each).includes(column));

/** Mostly of a column that something reads. */
function drawStream(scene: Scene, store: Store, suits = (_: Column) => true) {
  const written = store.schema.filter((column) => !isDerived(column) && suits(column));
  const read = written.filter((column) => isRead(store, column));
  const column = scene.pick(read.length > 0 && scene.chance(0.9) ? read : written);
  const id = scene.pick(idsOf(column.template));
  return { column, id, template: column.template, ref: refOf(column, id) };
}

function overwrite(scene: Scene, store: Store): Step[] {
  const { column, id, template, ref } = drawStream(scene, store);
  const stored = writtenSamples(findComponent(store, template, id), column.name);
  if (stored.length === 0) return [];
  return [{ kind: "write", ref, samples: [[scene.pick(stored).time, drawValueOrNull(scene, column)]] }];
}

function deletion(scene: Scene, store: Store): Step[] {
  const [from, to] = [drawTime(scene), drawTime(scene)].sort((a, b) => a - b);
  return [{ kind: "delete", ref: drawStream(scene, store).ref, from, to: Math.max(to, from + 1) }];
}

function definition(scene: Scene, store: Store): Step[] {
  const name = `d${scene.below(MOST_DERIVED)}`;
  const template = store.schema.find((column) => column.name === name)?.template ?? scene.pick(FLEET).template;
  const earlier = store.schema.filter((column) => !isDerived(column) || column.name < name);
  const column = drawColumn(scene, earlier, template, name);
  return [{ kind: findColumn(store.schema, template, name) ? "alter" : "add", column }];
}

/** Empties first the streams whose grid would move. */
function zoneChange(scene: Scene, store: Store): Step[] {
  const { template, ids } = scene.pick(FLEET);
  const [id, zone] = [scene.pick(ids), scene.pick(scene.zones)];
  const change = scene.chance(0.75) ? { kind: "update" as const, id } : { kind: "rezone" as const };
  const step = { ...change, template, zone };
  const emptying = strandedBy(store, step).map((ref): Step => {
    const times = writtenSamples(findComponent(store, template, ref.component), ref.stream).map(({ time }) => time);
    return { kind: "delete", ref, from: times[0], to: times[times.length - 1] + 1 };
  });
  return [...emptying, step];
}

function tick(scene: Scene, { now }: Store): Step[] {
  const soon = scene.times.filter((time) => time > now).slice(0, 5);
  const time =
    soon.length > 0 && scene.chance(0.7) ? scene.pick(soon) : now + scene.pick([MINUTE, scene.durationsMs[1]]);
  return [{ kind: "clock", time: time + scene.pick([0, 0, 0, -1, 1]) }];
}

export function drawSteps(scene: Scene, store: Store): Step[] {
  const weightIf = (weight: number, ...features: Feature[]) => (features.some(scene.has) ? weight : 0);
  const { column, template, id } = drawStream(scene, store);
  const retyped = drawStream(scene, store, (each) => !each.references && !each.counter).column;
  const derived = store.schema.filter(isDerived);
  const pointWrite = (): Step[] => {
    const point = drawStream(scene, store, ({ kind }) => kind === "POINT");
    return [{ kind: "write now", ref: point.ref, value: drawValue(scene, point.column) }];
  };
  const choices: [weight: number, draw: () => Step[]][] = [
    [10, () => [{ kind: "settle" }]],
    [10, () => [drawWrite(scene, store, column, id, 3)]],
    // One small change among many rows shows a repair that stops short, which a larger one would cover up.
    [weightIf(40, "dense"), () => [drawWrite(scene, store, column, id, 1), { kind: "settle" }]],
    [3, () => overwrite(scene, store)],
    [3, () => deletion(scene, store)],
    [2, () => [{ kind: scene.pick(["create", "remove"]), template, id }]],
    [2, () => definition(scene, store)],
    [derived.length > 1 ? 1 : 0, () => [{ kind: "drop", column: scene.pick(derived) }]],
    [weightIf(3, "zones"), () => zoneChange(scene, store)],
    [weightIf(4, "folders"), () => [{ kind: "update", template, id, folder: scene.pick([...FOLDERS, "/"]) }]],
    [weightIf(4, "lookups"), () => [drawLoad(scene)]],
    [store.loads.length > 0 ? 2 : 0, () => [{ kind: "unload", map: MAP, time: scene.pick(store.loads).time }]],
    [weightIf(5, "kickers", "untilNow", "points"), () => tick(scene, store)],
    [weightIf(2, "points"), pointWrite],
    [
      weightIf(4, "retype"),
      () => [{ kind: "alter", column: { ...retyped, type: scene.pick([...NUMBER_TYPES, "DOUBLE", "STRING"]) } }],
    ],
  ];
  return scene.pick(choices.flatMap(([weight, draw]) => Array<typeof draw>(weight).fill(draw)))();
}
