// Random scripts: a schema, a first history for the steps to repair, and the steps.
import { type Column, isDerived, type Schema, type Zones } from "./definitions.ts";
import type { Dice } from "./dice.ts";
import { drawColumn, drawRollup, FOLDERS } from "./random-definitions.ts";
import {
  drawLoad,
  drawRound,
  drawSteps,
  drawWrite,
  FLEET,
  idsOf,
  isRead,
  MOST_DERIVED,
  NUMBER_TYPES,
} from "./random-steps.ts";
import { drawScene, type Feature, type Scene } from "./scenes.ts";
import type { Script } from "./script.ts";
import { lacksZone } from "./soundness.ts";
import { HOUR } from "./spans.ts";
import { applyStep, newStore, type Step } from "./store.ts";
import { isValidStep } from "./valid-steps.ts";

const PAGE_LIMITS = [undefined, 1000, 100, 40, 16, 7, 3, 2];
/** Tails then spill within a script, and a page still holds the new rows of several streams. */
const PAGE_LIMITS_FOR_ROUNDS = [40, 16, 16, 7, 7];

function writtenColumns(scene: Scene, { template, link, references }: (typeof FLEET)[number]): Schema {
  const cycle = (probability: number) => scene.maybe(probability, [scene.cycles[0], ...scene.cycles]);
  const rollup = () => (scene.chance(0.4) ? drawRollup(scene) : undefined);
  const type = () => (scene.has("retype") ? scene.pick(NUMBER_TYPES) : "DOUBLE");
  const columns: (Omit<Column, "template"> | false)[] = [
    { name: "spot", type: type(), rollup: rollup() },
    { name: "grid", type: type(), rollup: rollup(), kind: cycle(1) },
    { name: link, type: scene.pick(["STRING", "LONG"]), kind: cycle(0.25), references },
    scene.has("delta") && {
      name: "dial",
      type: "DOUBLE",
      kind: cycle(0.3),
      counter: true,
      ...scene.pick([{}, {}, { wraps: 100 }, { restarts: true }]),
      maxRate: scene.maybe(0.25, [(30 * HOUR) / scene.durationsMs[1]]),
    },
    scene.has("points") && { name: "gain", type: type(), kind: "POINT" },
    scene.has("text") && { name: "mode", type: "STRING", kind: cycle(0.3) },
  ];
  return columns.flatMap((column) => (column ? [{ ...column, template }] : []));
}

function drawSetup(scene: Scene) {
  const schema = FLEET.flatMap((each) => writtenColumns(scene, each));
  scene.some(1, MOST_DERIVED, (i) => schema.push(drawColumn(scene, schema, scene.pick(FLEET).template, `d${i}`)));
  const zones: Zones = {};
  for (const { template } of FLEET) if (scene.uses("zones", 0.6)) zones[template] = scene.pick(scene.zones);
  for (const column of schema) if (lacksZone(schema, zones, column)) zones[column.template] = "UTC";
  return { schema, zones, now: scene.pick(scene.times) };
}

export function drawScript(dice: Dice, features: readonly Feature[]): Script {
  const scene = drawScene(dice, features);
  const setup = drawSetup(scene);
  const store = newStore(setup);
  const steps: Step[] = [];
  // Appends in the order of time are what streams are mostly derived together for, and random times seldom give them.
  const hasRounds = scene.chance(0.3);
  const take = (...some: Step[]) => {
    for (const step of some) {
      if (!isValidStep(store, step)) continue;
      applyStep(store, step);
      steps.push(step);
    }
  };
  for (const { template } of FLEET) {
    // The last ids come first, so that the order of creation is not that of the ids.
    for (const id of idsOf(template).toReversed()) {
      if (scene.chance(0.8)) take({ kind: "create", template, id });
      if (scene.uses("zones", 0.3)) take({ kind: "update", template, id, zone: scene.pick(scene.zones) });
      if (scene.uses("folders", 0.7)) take({ kind: "update", template, id, folder: scene.pick(FOLDERS) });
      for (const column of setup.schema.filter((each) => each.template === template && !isDerived(each))) {
        if (hasRounds && !column.references) continue;
        const most = column.references || column.kind === "POINT" ? 4 : scene.has("dense") ? 40 : 10;
        if (scene.chance(isRead(store, column) ? 0.9 : 0.15)) take(drawWrite(scene, store, column, id, most));
      }
    }
  }
  if (scene.has("lookups")) take(...scene.some(0, 3, () => drawLoad(scene)));
  for (const time of hasRounds ? new Set(scene.times) : []) {
    take(...drawRound(scene, store, time));
    if (scene.chance(0.15)) take(...drawSteps(scene, store));
    if (scene.chance(0.6)) take({ kind: "settle" });
  }
  scene.some(0, hasRounds ? 12 : 36, () => take(...drawSteps(scene, store)));
  const maxIntervals = scene.pick(hasRounds ? PAGE_LIMITS_FOR_ROUNDS : PAGE_LIMITS);
  return { ...setup, steps: [...steps, { kind: "settle" }], maxIntervals, joinsWrites: hasRounds || scene.chance(0.3) };
}
