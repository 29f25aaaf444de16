import type { DerivationState, Stream } from "../engine/model/nouns.ts";
import { builder } from "./builder.ts";
import { DerivationStateEnum } from "./derivation.ts";
import { connectionOf } from "./paging.ts";
import { fleetArguments, loadFleetPage } from "./places.ts";
import { StreamType } from "./stream.ts";

const StreamConnection = connectionOf<Stream>(StreamType);

const StateCount = builder.objectRef<{ state: DerivationState; count: number }>("StateCount").implement({
  description: "How many derived streams are in one state.",
  fields: (t) => ({
    state: t.expose("state", { type: DerivationStateEnum, description: "The state." }),
    count: t.exposeInt("count", { description: "How many streams." }),
  }),
});

builder.queryFields((t) => ({
  derivedStreams: t.field({
    type: StreamConnection,
    description:
      "The streams in one state, by column and then by component. Only its own queued or scheduled work makes a stream `PENDING` here.",
    args: { state: t.arg({ type: DerivationStateEnum, description: "The state to list." }), ...fleetArguments },
    resolve: (_, { state, ...page }, { engine }) =>
      loadFleetPage(page, (request) => engine.listInState(state, request)),
  }),
  hasQueuedWork: t.boolean({
    description: "Whether some change has not been worked through, so that states and notices may be about to change.",
    resolve: (_, __, { engine }) => engine.hasQueuedWork(),
  }),
  derivationCounts: t.field({
    type: [StateCount],
    description: "How many streams `derivedStreams` has for each state.",
    args: { template: fleetArguments.template },
    resolve: (_, { template }, { engine }) => engine.countStates(template ?? null),
  }),
}));
