import type { RefusedMessages } from "../engine/write/devices/api.ts";
import { Refusal } from "../errors.ts";
import { MAX_REFUSAL_CAUSES } from "../limits.ts";
import { builder } from "./builder.ts";

const RefusedMessagesType = builder.objectRef<RefusedMessages>("RefusedMessages").implement({
  description:
    "All the messages from one source that the feed or MQTT refused with one code. None of them was stored, except " +
    "under `OVERWRITTEN`: each of those took the place of a different amount in its interval.",
  fields: (t) => ({
    source: t.exposeString("source", { description: "The MQTT topic, or the feed and the request's first component." }),
    code: t.exposeString("code", { description: "The error's code, or `OVERWRITTEN`." }),
    message: t.exposeString("message", { description: "The latest error: what was wrong, and what to do." }),
    count: t.exposeFloat("count", { description: "How many messages." }),
    from: t.expose("from", { type: "Instant", description: "When the first was refused." }),
    to: t.expose("to", { type: "Instant", description: "When the latest was refused." }),
  }),
});

builder.queryField("refusedMessages", (t) =>
  t.field({
    type: [RefusedMessagesType],
    description: `The notices of devices, the latest first. The last ${MAX_REFUSAL_CAUSES} are kept.`,
    args: { first: t.arg.int({ required: true, defaultValue: 100, description: "How many at most." }) },
    resolve(_, { first }, { engine }) {
      if (first < 0) throw new Refusal("BAD_VALUE", `\`first\` is ${first}; give 0 or more`);
      return engine.listRefusals(first);
    },
  }),
);

const ClearPayload = builder.objectRef<{ count: number }>("RefusedMessagesClearPayload").implement({
  description: "What was forgotten.",
  fields: (t) => ({ count: t.exposeInt("count", { description: "How many notices." }) }),
});

builder.mutationField("refusedMessagesClear", (t) =>
  t.field({
    type: ClearPayload,
    description: "Forgets all of `refusedMessages`, as after the devices have been put right.",
    resolve: async (_, __, { engine }) => ({ count: await engine.clearRefusals() }),
  }),
);
