import { countQueue } from "../../../../db/queries/queue.ts";
import type { Context } from "../../model/context.ts";
import type { Diagnosis } from "./api.ts";
import { blockers } from "./blocker.ts";
import { notices } from "./details.ts";
import { countNoticesByCause, countStates, listInState, listNotices } from "./fleet.ts";
import { dependents, precedents, targets } from "./graph.ts";
import { derivationStatuses } from "./states.ts";
import { summaries } from "./summary.ts";
import { unresolved } from "./unresolved.ts";

export function diagnosisOn(read: <T>(work: (context: Context) => Promise<T>) => Promise<T>): Diagnosis {
  return {
    summaries: (streams) => read((context) => summaries(context, streams)),
    precedents: (requests) => read((context) => precedents(context, requests)),
    dependents: (requests) => read((context) => dependents(context, requests)),
    derivationStatuses: (streams) => read((context) => derivationStatuses(context, streams)),
    targets: (requests) => read((context) => targets(context, requests)),
    unresolved: (requests) => read((context) => unresolved(context, requests)),
    blockers: (streams) => read((context) => blockers(context, streams)),
    notices: (streams) => read((context) => notices(context, streams)),
    listNotices: (request, cause = null) => read((context) => listNotices(context, request, cause)),
    countNotices: (template) => read((context) => countNoticesByCause(context, template)),
    listInState: (state, request) => read((context) => listInState(context, state, request)),
    hasQueuedWork: () => read(async ({ tx }) => (await countQueue(tx, 1)) > 0),
    countStates: (template) => read((context) => countStates(context, template)),
  };
}
