// Plays a script on one engine or several, and on the model, and compares them whenever it settles.
import { pino } from "pino";
import type { Engine } from "../../api/engine/api.ts";
import type { Database } from "../../db/connection/database.ts";
import { isDerived, templatesOf, type Value } from "./definitions.ts";
import { deriveAll, type Outcome } from "./derive.ts";
import { openEngines } from "./engines.ts";
import { namesIn, outcomeText, type Script, setupDdl, stepDdl, teardownDdl } from "./script.ts";
import { isInexact } from "./soundness.ts";
import { applyStep, newStore, type Ref, type Step, type Store } from "./store.ts";

const SETTLE_TIMEOUT_MS = 30_000;
const TOLERANCE = 1e-9;

export interface Failure {
  /** Up to the step that went wrong. */
  script: Script;
  kind: "error" | "unsettled" | "samples" | "status" | "verify";
  message: string;
}

type Finding = Omit<Failure, "script">;

/** Gives the script's tables, cycles, filters and map names that no other script in the database has. */
type Rename = (text: string) => string;

const renamed = (ref: Ref, rename: Rename) => ({ ...ref, template: rename(ref.template) });

const seriesOf = ({ ref, samples }: Extract<Step, { kind: "write" }>, rename: Rename) => ({
  ref: renamed(ref, rename),
  times: samples.map(([time]) => time),
  values: samples.map(([, value]) => value),
});

function send(engine: Engine, step: Exclude<Step, { kind: "settle" | "write" }>, rename: Rename) {
  switch (step.kind) {
    case "write now":
      return engine.writeSamples([{ ref: renamed(step.ref, rename), values: [step.value] }]);
    case "delete":
      return engine.deleteSamples(renamed(step.ref, rename), { from: step.from, to: step.to });
    case "create":
      return engine.createComponents(rename(step.template), [step.id]);
    case "remove":
      return engine.deleteComponents(rename(step.template), [step.id]);
    case "update":
      return engine.updateComponents(rename(step.template), [{ id: step.id, zone: step.zone, folder: step.folder }]);
    case "load":
      return engine.loadReference(rename(step.map), step.time, step.entries);
    case "unload":
      return engine.deleteReference(rename(step.map), step.time);
    case "clock":
      return;
    default:
      return engine.applyDdl(rename(stepDdl(step)));
  }
}

async function readOutcomes(engine: Engine, refs: Ref[]) {
  const streams = (await engine.findStreams(refs)).map((stream, i) => {
    if (!stream) throw new Error(`The engine has no stream ${JSON.stringify(refs[i])}.`);
    return stream;
  });
  const range = { from: -Infinity, to: Infinity };
  const pages = await engine.readSamples(streams.map((stream) => ({ stream, range, first: 100_000 })));
  const statuses = await engine.derivationStatuses(streams);
  return pages.map((page, i) => {
    if (page instanceof Error) throw page;
    return {
      ...statuses[i],
      samples: page.times.map((time, row): [number, Value] => [time, page.values[row] as Value]),
    };
  });
}

const isClose = (a: Value, b: Value) =>
  typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= TOLERANCE * Math.max(1, Math.abs(a));

function difference(expected: Outcome, actual: Outcome, mayRound: boolean): Failure["kind"] | undefined {
  const isSame = ([time, value]: [number, Value], i: number) => {
    const [actualTime, actualValue] = actual.samples[i];
    return time === actualTime && (value === actualValue || (mayRound && isClose(value, actualValue)));
  };
  if (expected.samples.length !== actual.samples.length || !expected.samples.every(isSame)) return "samples";
  return expected.state === actual.state && expected.calculatedUpTo === actual.calculatedUpTo ? undefined : "status";
}

async function compare(engine: Engine, store: Store, rename: Rename): Promise<Finding | undefined> {
  if (!(await engine.settle(SETTLE_TIMEOUT_MS))) return { kind: "unsettled", message: "The engine did not settle." };
  const expected = deriveAll(store);
  const refs = expected.map(({ ref }) => renamed(ref, rename));
  const actual = await readOutcomes(engine, refs);
  for (const [i, { ref, column, outcome }] of expected.entries()) {
    const kind = difference(outcome, actual[i], isInexact(store.schema, column));
    if (!kind) continue;
    const message = `model:  ${outcomeText(ref, outcome)}\nengine: ${outcomeText(ref, actual[i])}`;
    return { kind, message: `${message}\n${actual[i].error ?? ""}` };
  }
}

/** Repairs must also leave the same rows noted as faulty as deriving afresh does. */
async function verify(engine: Engine, store: Store, rename: Rename): Promise<Finding | undefined> {
  for (const template of templatesOf(store.schema.filter(isDerived))) {
    for await (const { findings } of engine.verify(rename(template))) {
      const found = findings.find(({ kind }) => kind !== "SKIPPED");
      if (found) return { kind: "verify", message: JSON.stringify(found) };
    }
  }
}

const asFinding = (error: Error): Finding => ({ kind: "error", message: error.stack ?? error.message });

let played = 0;

/** Undefined if the engine agrees with the model throughout. */
export async function play(database: Database, script: Script): Promise<Failure | undefined> {
  const suffix = played++;
  const names = new RegExp(`\\b(${namesIn(script).join("|")})\\b`, "g");
  const rename: Rename = (text) => text.replace(names, `$1_${suffix}`);
  const store = newStore(script);
  const options = { clock: () => store.now, log: pino({ level: "silent" }), maxIntervals: script.maxIntervals };
  const { anyEngine, beforeStep, close } = await openEngines(database, options, script.interleaving);
  const unsent: ReturnType<typeof seriesOf>[] = [];
  async function take(step: Step, next: Step | undefined) {
    applyStep(store, step);
    if (step.kind === "write") unsent.push(seriesOf(step, rename));
    if (script.joinsWrites && step.kind === "write" && next?.kind === "write") return;
    await beforeStep();
    if (step.kind === "settle") return compare(anyEngine(), store, rename);
    await (step.kind === "write" ? anyEngine().writeSamples(unsent.splice(0)) : send(anyEngine(), step, rename));
  }

  try {
    const refusal = await anyEngine()
      .applyDdl(rename(setupDdl(script)))
      .then(() => undefined, asFinding);
    if (refusal) return { ...refusal, script: { ...script, steps: [] } };
    try {
      for (const [i, step] of script.steps.entries()) {
        const finding = await take(step, script.steps[i + 1]).catch(asFinding);
        if (finding) return { ...finding, script: { ...script, steps: script.steps.slice(0, i + 1) } };
      }
      const finding = await verify(anyEngine(), store, rename).catch(asFinding);
      if (finding) return { ...finding, script };
    } finally {
      await anyEngine().applyDdl(rename(teardownDdl(script)));
    }
  } finally {
    await close();
  }
}
