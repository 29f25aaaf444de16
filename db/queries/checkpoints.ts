import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { keysOfTemplate } from "./components.ts";
import { given, RANGE, select } from "./statements.ts";

/** What a stream carries from its rows before `time` into the rest. */
export interface Checkpoint {
  time: number;
  state: string;
}

interface StreamRange {
  component: number;
  from: number;
  to: number;
}

const STREAM_RANGE = { component: "int8", ...RANGE } as const;

/** For each range, the last checkpoint that is not after its start and the first that is not before its end. */
export function checkpointsAround(tx: Transaction, column: number, ranges: readonly StreamRange[]) {
  const nearest = (side: string) => sql`(select json_build_object('time', time_ms, 'state', state) from checkpoints
    where component = given.component and column_id = ${column} and ${sql.raw(side)} limit 1)`;
  return select<{ before: Checkpoint | null; after: Checkpoint | null }>(
    tx,
    sql`select ${nearest('time_ms <= given."from" order by time_ms desc')} as before,
      ${nearest('time_ms >= given."to" order by time_ms')} as after from ${given(ranges, STREAM_RANGE)} order by n`,
  );
}

/** Replaces the checkpoints after each range's start, up to and including its end. */
export async function replaceCheckpoints(
  tx: Transaction,
  column: number,
  ranges: readonly (StreamRange & { checkpoints: readonly Checkpoint[] })[],
): Promise<void> {
  if (ranges.length === 0) return;
  const rows = ranges.flatMap(({ component, checkpoints }) => checkpoints.map((each) => ({ component, ...each })));
  await Promise.all([
    tx.execute(
      sql`delete from checkpoints where ctid = any(array(select c.ctid from ${given(ranges, STREAM_RANGE)}, lateral (
        select ctid from checkpoints where component = given.component and column_id = ${column}
          and time_ms > given."from" and time_ms <= given."to" offset 0) c))`,
    ),
    tx.execute(
      sql`insert into checkpoints (component, column_id, time_ms, state) select component, ${column}, time, state
        from ${given(rows, { component: "int8", time: "float8", state: "text" })}`,
    ),
  ]);
}

export async function deleteCheckpoints(tx: Transaction, template: number, column: number): Promise<void> {
  await tx.execute(
    sql`delete from checkpoints where component = any(${keysOfTemplate(template)}) and column_id = ${column}`,
  );
}
