// Plays a script on an engine and on the model, and compares them whenever it settles.
import type { Engine } from "../../api/engine/api.ts";
import { schemaDdl, templatesOf } from "./definitions.ts";
import { deriveAll } from "./derive.ts";
import { outcomeText, type Script, stepDdl, stepText } from "./script.ts";
import { applyStep, type Ref, type Step, type Store } from "./store.ts";

const SETTLE_TIMEOUT_MS = 30_000;

/** Gives the script's tables names that no other script in the database has. */
type Rename = (text: string) => string;

const renamed = (ref: Ref, rename: Rename) => ({ ...ref, template: rename(ref.template) });

function send(engine: Engine, step: Exclude<Step, { kind: "settle" }>, rename: Rename) {
  switch (step.kind) {
    case "write": {
      const times = step.samples.map(([time]) => time);
      const values = step.samples.map(([, value]) => value);
      return engine.writeSamples([{ ref: renamed(step.ref, rename), times, values }]);
    }
    case "delete":
      return engine.deleteSamples(renamed(step.ref, rename), { from: step.from, to: step.to });
    case "create":
      return engine.createComponents(rename(step.template), [step.id]);
    case "remove":
      return engine.deleteComponents(rename(step.template), [step.id]);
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
      samples: page.times.map((time, row): [number, number] => [time, page.values[row] as number]),
    };
  });
}

/** Adds one check to the transcript: the first that fails, or else any, so that a replay settles here too. */
async function compare(engine: Engine, store: Store, rename: Rename, transcript: string[]) {
  const expected = deriveAll(store);
  const texts = expected.map(({ ref, outcome }) => outcomeText(ref, outcome));
  transcript.push(texts[0] ?? "# settle");
  if (!(await engine.settle(SETTLE_TIMEOUT_MS))) throw new Error("The engine did not settle.");

  const actual = await readOutcomes(
    engine,
    expected.map(({ ref }) => renamed(ref, rename)),
  );
  for (const [i, { ref }] of expected.entries()) {
    const text = outcomeText(ref, actual[i]);
    if (text === texts[i]) continue;
    transcript.splice(-1, 1, texts[i]);
    throw new Error(`The engine has instead:\n${text} ${actual[i].error ?? ""}`);
  }
}

/** Throws an error that holds the script, up to the step that went wrong. */
export async function play(engine: Engine, { schema, steps }: Script, tableSuffix: string) {
  const tables = templatesOf(schema);
  const rename: Rename = (text) => text.replace(new RegExp(`\\b(${tables.join("|")})\\b`, "g"), `$1_${tableSuffix}`);
  const store: Store = { schema, components: [] };
  const transcript = [`ddl ${schemaDdl(schema)}`];
  try {
    await engine.applyDdl(rename(schemaDdl(schema)));
    try {
      for (const step of steps) {
        applyStep(store, step);
        if (step.kind === "settle") {
          await compare(engine, store, rename, transcript);
        } else {
          transcript.push(stepText(step));
          await send(engine, step, rename);
        }
      }
    } finally {
      await engine.applyDdl(rename(tables.map((table) => `DROP TABLE ${table}`).join("; ")));
    }
  } catch (cause) {
    throw new Error(`${transcript.join("\n")}\n\n${cause}`, { cause });
  }
}
