import type { DerivationState, DerivationStatus } from "../engine/api.ts";
import { Refusal } from "../errors.ts";
import { builder } from "./builder.ts";
import { StreamType } from "./stream.ts";

const DerivationStateEnum = builder.enumType("DerivationState", {
  description: "Whether a derived stream agrees with its inputs.",
  values: {
    UP_TO_DATE: { description: "Nothing is left to derive." },
    PENDING: { description: "Stale ranges are queued or running." },
    WAITING: { description: "An input that it waits for has no samples, or is behind another that it waits for." },
    FAILED: { description: "Some rows could not be derived; `error` says why." },
    THROTTLED: { description: "Its runs keep failing or are slow, so it is retried behind other work." },
  } satisfies Record<DerivationState, unknown>,
});

const DerivationType = builder.objectRef<DerivationStatus>("Derivation").implement({
  description: "How far a derived stream has got.",
  fields: (t) => ({
    state: t.expose("state", { type: DerivationStateEnum, description: "Whether it agrees with its inputs." }),
    calculatedUpTo: t.expose("calculatedUpTo", {
      type: "Instant",
      nullable: true,
      description: "How far its inputs reach: the end of an interval, or the time of a sample.",
    }),
    error: t.exposeString("error", { nullable: true, description: "Why it is `FAILED`." }),
  }),
});

builder.objectField(StreamType, "derivation", (t) =>
  t.field({
    type: DerivationType,
    nullable: true,
    description: "Null unless the stream is derived.",
    resolve: (stream, _, { derivations }) => (stream.column.derivation ? derivations.load(stream) : null),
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
