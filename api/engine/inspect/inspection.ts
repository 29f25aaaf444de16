import { READING } from "../../../db/openings.ts";
import type { Transact } from "../context.ts";
import type { Inspection } from "./api.ts";
import { drill } from "./drill.ts";
import { explain } from "./explain.ts";
import { preview } from "./preview.ts";
import { replayOfSaved } from "./replay.ts";

export const inspectionOn = (transact: Transact): Inspection => ({
  drillInto: ({ stream, range, first }) =>
    transact(READING, async (context) => drill(await replayOfSaved(context, stream), range, first)),
  explain: (stream, at, members) =>
    transact(READING, async (context) => explain(await replayOfSaved(context, stream), at, members)),
  preview: (request) => transact(READING, (context) => preview(context, request)),
});
