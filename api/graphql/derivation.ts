import type { DerivationState, DerivationStatus, Stream } from "../engine/model/nouns.ts";
import { Refusal } from "../errors.ts";
import type { Derivation } from "../language/definitions.ts";
import { builder } from "./builder.ts";
import { ScriptType } from "./script.ts";
import { StreamType } from "./stream.ts";

export const DerivationStateEnum = builder.enumType("DerivationState", {
  description: "Whether a derived stream agrees with its inputs.",
  values: {
    UP_TO_DATE: { description: "Nothing is left to derive." },
    PENDING: { description: "It or a precedent has stale ranges that are queued, running or scheduled." },
    WAITING: { description: "An input that it waits for has no samples, or is behind another that it waits for." },
    FAILED: { description: "Some rows could not be derived; `error` says why." },
    THROTTLED: { description: "Its runs keep failing or are slow, so it is retried behind other work." },
  } satisfies Record<DerivationState, unknown>,
});

const ArrivalEnum = builder.enumType("Arrival", {
  description: "How far a derived stream is calculated.",
  values: {
    ALL_ARRIVE: { description: "As far as all the inputs that it waits for reach." },
    ANY_ARRIVE: { description: "As far as any input reaches." },
    UNTIL_NOW: { description: "Up to the clock." },
  } satisfies Record<Derivation["arrival"], unknown>,
});

const RunType = builder
  .objectRef<NonNullable<DerivationStatus["lastRun"]> & { error: string | null }>("Run")
  .implement({
    description: "One run of a derived stream. A large job takes a run for each page.",
    fields: (t) => ({
      at: t.expose("at", { type: "Instant", description: "When it ran." }),
      durationMs: t.exposeFloat("durationMs", { description: "How long it took." }),
      rows: t.exposeInt("rows", { description: "How many rows it gave a value." }),
      error: t.exposeString("error", { nullable: true, description: "Why it left the stream failed." }),
    }),
  });

export const DerivationType = builder.objectRef<DerivationStatus & { stream: Stream; definition: Derivation }>(
  "Derivation",
);

DerivationType.implement({
  description: "How a stream is derived, and how far it has got.",
  fields: (t) => ({
    formula: t.string({
      nullable: true,
      description: "As it was written. Null for a script's output.",
      resolve: ({ definition }) => definition.formula?.text,
    }),
    script: t.field({
      type: ScriptType,
      nullable: true,
      description: "Null for a formula.",
      resolve: ({ definition }) => definition.script,
    }),
    allowNulls: t.boolean({
      description: "Whether a row with a null variable is evaluated.",
      resolve: ({ definition }) => definition.allowNulls,
    }),
    arrival: t.field({
      type: ArrivalEnum,
      description: "How far it is calculated.",
      resolve: ({ definition }) => definition.arrival,
    }),
    effective: t.field({
      type: "Instant",
      nullable: true,
      description: "No row begins before it.",
      resolve: ({ definition }) => definition.effective,
    }),
    schedule: t.string({
      nullable: true,
      description: "The cycle at whose boundaries it runs; null if it runs at once.",
      resolve: ({ definition }) => definition.schedule?.name,
    }),
    state: t.expose("state", { type: DerivationStateEnum, description: "Whether it agrees with its inputs." }),
    calculatedUpTo: t.expose("calculatedUpTo", {
      type: "Instant",
      nullable: true,
      description: "How far its inputs reach: the end of an interval, or the time of a sample.",
    }),
    error: t.exposeString("error", { nullable: true, description: "Why it is `FAILED` or `THROTTLED`." }),
    changesWaiting: t.exposeInt("changesWaiting", {
      description: "Changes to its inputs that no run has derived yet.",
    }),
    heldUntil: t.expose("heldUntil", {
      type: "Instant",
      nullable: true,
      description: "When its schedule or throttling lets its waiting work run.",
    }),
    lastRun: t.field({
      type: RunType,
      nullable: true,
      description: "Null until it has run.",
      resolve: ({ lastRun, error }) => lastRun && { ...lastRun, error },
    }),
  }),
});

builder.objectField(StreamType, "derivation", (t) =>
  t.field({
    type: DerivationType,
    nullable: true,
    description: "Null unless the stream is derived.",
    async resolve(stream, _, { derivations }) {
      const definition = stream.column.derivation;
      return definition && { ...(await derivations.load(stream)), stream, definition };
    },
  }),
);

const SettleResult = builder.objectRef<boolean>("SettleResult").implement({
  description: "How a wait for derivations ended.",
  fields: (t) => ({ settled: t.boolean({ description: "False if time ran out.", resolve: (settled) => settled }) }),
});

builder.mutationField("derivationsSettle", (t) =>
  t.field({
    type: SettleResult,
    description: "Waits until all that earlier calls made stale has been derived, or has failed.",
    args: { timeoutMs: t.arg.int({ defaultValue: 30_000, description: "How long to wait at most." }) },
    resolve: (_, { timeoutMs }, { engine }) => {
      if (timeoutMs < 0) throw new Refusal("BAD_VALUE", `\`timeoutMs\` is ${timeoutMs}. Give 0 or more.`);
      return engine.settle(timeoutMs);
    },
  }),
);
