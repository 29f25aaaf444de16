// Goes through every stream in short transactions, a group of one column's components at a time.
import { setTimeout } from "node:timers/promises";
import { DamagedChunk } from "../../../../core-wasm/codec.ts";
import { type ComponentRow, pageOfComponents } from "../../../../db/queries/components.ts";
import { Refusal } from "../../../errors.ts";
import type { Column } from "../../../language/definitions.ts";
import { SCRIPT_PAGE_ROWS } from "../../../limits.ts";
import { variablesOnItself } from "../../graph/loops.ts";
import { ChunkCache } from "../../model/chunk-cache.ts";
import { isDerived } from "../../model/dependents.ts";
import { templateNamed } from "../../model/names.ts";
import { Damage } from "../../storage/damage.ts";
import type { Inspecting } from "../inspect/replay.ts";
import { type Audit, auditStep } from "./audit.ts";
import { type Comparison, type ComparisonStep, comparisonStep, newComparison } from "./compare.ts";
import { type Finding, nothingVerified, streamName, type Verified } from "./findings.ts";
import { type Recheck, recheckStep } from "./left-out.ts";

/** Runs `work` in a reading transaction. */
type Inspect = <T>(work: (context: Inspecting) => Promise<T>) => Promise<T>;

const COMPONENTS_PER_GROUP = 256;
const ROWS_PER_PAGE = 65_536;
const ROWS_PER_SCRIPT_PAGE = 4 * SCRIPT_PAGE_ROWS;

/** A stream that is being written to has work ahead for moments only, so it is looked at again after each of these. */
const PAUSES_MS = [20, 100];

const ANY_COMPONENT = { folder: null, hasOwnZone: null, name: null, linked: null };

/** Unlike an outage or a bug of ours, which end the verification. A script's error comes as a refusal. */
const isOfStream = (error: unknown): error is Error =>
  [Damage, DamagedChunk, Refusal].some((kind) => error instanceof kind);

const finding = (kind: Finding["kind"], column: Column, { component }: Comparison, message: string): Finding => ({
  kind,
  stream: streamName(column, component),
  range: null,
  message,
});

async function* audit(inspect: Inspect, column: Column, components: ComponentRow[]): AsyncGenerator<Verified> {
  let audits = components.map((component): Audit => ({ component, stored: column.id, seen: null }));
  while (audits.length > 0) {
    const { verified, rest } = await inspect((context) => auditStep(context, column, audits));
    audits = rest;
    yield verified;
  }
}

async function* recheck(inspect: Inspect, { id }: Column, components: ComponentRow[]): AsyncGenerator<Verified> {
  let tasks = components.map(({ key }): Recheck => ({ component: key, from: -Infinity }));
  while (tasks.length > 0) {
    const { verified, rest } = await inspect((context) => recheckStep(context, id, tasks));
    tasks = rest;
    if (verified.findings.length > 0) yield verified;
  }
}

/** With the column as it is defined by now, and no cache, which would hide what has become of the stored bytes. */
async function compareSome(context: Inspecting, id: number, tasks: Comparison[]): Promise<ComparisonStep> {
  const column = context.catalog.columns.get(id);
  if (!column || !isDerived(column)) return { verified: nothingVerified(), rest: [], pending: [] };
  const { script } = column.derivation;
  const step = Math.min(context.sizes.step, script && !script.series ? ROWS_PER_SCRIPT_PAGE : ROWS_PER_PAGE);
  // A slow script begins its transaction again, and streams that read each other are not claimed together.
  const count = script || variablesOnItself(column).length > 0 ? 1 : tasks.length;
  const uncached = { ...context, cache: new ChunkCache(), sizes: { ...context.sizes, step } };
  const done = await comparisonStep(uncached, column, tasks.slice(0, count));
  // Deriving again stores only what differs from the rows that it sees, and the cache may still hold the right ones.
  if (done.verified.findings.some(({ kind }) => kind === "DIFFERENT")) context.cache.clear();
  return { ...done, rest: [...done.rest, ...tasks.slice(count)] };
}

/** Gives those that had work ahead. */
async function* compare(inspect: Inspect, column: Column, tasks: Comparison[]): AsyncGenerator<Verified, Comparison[]> {
  const pending: Comparison[] = [];
  for (let size = tasks.length; tasks.length > 0; ) {
    const some = tasks.slice(0, size);
    try {
      const step = await inspect((context) => compareSome(context, column.id, some));
      pending.push(...step.pending);
      tasks = [...step.rest, ...tasks.slice(size)];
      size = Math.max(4, 2 * (some.length - step.rest.length));
      yield step.verified;
    } catch (error) {
      if (!isOfStream(error)) throw error;
      size = 1;
      if (some.length > 1) continue;
      tasks = tasks.slice(1);
      const message = `It cannot be derived again: ${error.message}`;
      yield { ...nothingVerified(), findings: some.map((task) => finding("UNDERIVABLE", column, task, message)) };
    }
  }
  return pending;
}

async function* verifyGroup(inspect: Inspect, column: Column, components: ComponentRow[]): AsyncGenerator<Verified> {
  yield* audit(inspect, column, components);
  yield* recheck(inspect, column, components);
  if (!isDerived(column)) return;
  let pending = yield* compare(inspect, column, components.map(newComparison));
  for (const pauseMs of PAUSES_MS) {
    if (pending.length === 0) return;
    await setTimeout(pauseMs);
    pending = yield* compare(inspect, column, pending);
  }
  const findings = pending.map((task) => finding("SKIPPED", column, task, "It has work ahead, or a precedent has."));
  yield { ...nothingVerified(), findings };
}

export async function* verify(inspect: Inspect, template: string | null): AsyncGenerator<Verified> {
  const catalog = await inspect(async (context) => context.catalog);
  const { columns } = template === null ? catalog : templateNamed(catalog, template);
  for (const column of columns.values()) {
    const filter = { ...ANY_COMPONENT, templates: [column.template.id] };
    for (let after: number | undefined = 0; after !== undefined; ) {
      const last: number = after;
      const components = await inspect(({ tx }) => pageOfComponents(tx, filter, last, COMPONENTS_PER_GROUP, 0));
      yield* verifyGroup(inspect, column, components);
      after = components[COMPONENTS_PER_GROUP - 1]?.key;
    }
  }
}
