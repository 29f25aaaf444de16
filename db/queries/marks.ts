// Lets SQL find heads by what their packs say of them, without reading their bytes.
import { type SQL, sql } from "drizzle-orm";
import { PACK_HEADS } from "./packs.ts";

/** A state's position is stored, so new ones go at the end. */
const STATES = [null, "PENDING", "WAITING", "FAILED", "THROTTLED", "STRAY"];
const STATE_BITS = 7;
const HAS_ERROR = 8;
const KEEPS_FAILING = 16;

/** A mark is the character this far above its bits. */
const MARK_BASE = 64;

/** The character that stands for a head in its pack's `marks`. */
export function markOf({ state, progress }: { state: string | null; progress: string | null }): string {
  const hasError = progress?.includes('"error":') ? HAS_ERROR : 0;
  const keepsFailing = progress?.includes('"keepsFailing":true') ? KEEPS_FAILING : 0;
  return String.fromCharCode(MARK_BASE + (state === null ? 0 : STATES.indexOf(state) + hasError + keepsFailing));
}

const SLOTS = `generate_series(0, ${PACK_HEADS - 1}) slot`;
const COMPONENT = `pack * ${PACK_HEADS} + slot as component`;
const MARK = "ascii(substr(marks, slot + 1, 1))";
const STATE_NAMES = `'{${STATES.slice(1)}}'::text[]`;

/** The heads that have a state, as a table. It goes by a partial index, so a healthy fleet costs next to nothing. */
export const MARKED_HEADS: SQL =
  sql.raw(`(select ${COMPONENT}, column_id, (${STATE_NAMES})[${MARK} & ${STATE_BITS}] as state,
    ${MARK} & ${HAS_ERROR} > 0 as has_error, ${MARK} & ${KEEPS_FAILING} > 0 as keeps_failing
  from head_packs, ${SLOTS} where marks is not null and ${MARK} > ${MARK_BASE}) marked`);

/** The heads that have samples, as a table. */
export const FILLED_HEADS: SQL = sql.raw(`(select ${COMPONENT}, column_id, pack
  from head_packs, ${SLOTS} where filled <> 0 and (filled >> slot) & 1 = 1) filled_heads`);
