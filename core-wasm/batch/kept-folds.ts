// The memory in which this thread keeps folds of chunks: see assembly/batch/kept-folds.ts.
import { newBytes, newRecord } from "../host.ts";

/** Two for each target of each variable. Only those in use are ever touched. */
const ENTRIES = 2 ** 20;
const ENTRY_BYTES = 80;

export const KEPT_FOLDS = newRecord([], [newBytes(ENTRIES * ENTRY_BYTES).byteOffset, ENTRIES - 1]);
