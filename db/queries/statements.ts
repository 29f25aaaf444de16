import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";

export async function select<Row>(tx: Transaction, query: SQL): Promise<Row[]> {
  return (await tx.execute(query)) as Row[];
}

/** The commit will not wait for the disk, so a crash may undo it. Citus could then undo it on some nodes only. */
export async function commitWithoutWaiting(tx: Transaction): Promise<void> {
  if (!tx.isDistributed) await tx.execute(sql`select set_config('synchronous_commit', 'off', true)`);
}

/** For statements that are plain text. */
export const executorOf = (tx: Transaction) => (statement: string) =>
  select<Record<string, unknown>>(tx, sql.raw(statement));

type Cell = number | string | null;
type ArrayType = "int4" | "int8" | "float8" | "text";

const quoted = (cell: Cell) => (cell === null ? "NULL" : `"${String(cell).replace(/["\\]/g, "\\$&")}"`);

export const arrayText = (type: ArrayType, cells: readonly Cell[]): string =>
  `{${(type === "text" ? cells.map(quoted) : cells).join(",")}}`;

/** Any number of values as one parameter, so that a statement is prepared once for every batch size. */
export function array(type: ArrayType, cells: readonly Cell[]): SQL {
  return sql`${arrayText(type, cells)}::${sql.raw(type)}[]`;
}

/** Rows as a table `given`, with a column for each field that `types` names and their position from 1 as `n`. */
export function given<Field extends string>(
  rows: readonly Record<NoInfer<Field>, Cell>[],
  types: Record<Field, ArrayType>,
): SQL {
  const fields = Object.keys(types) as Field[];
  const arrays = fields.map((field) =>
    array(
      types[field],
      rows.map((row) => row[field]),
    ),
  );
  const names = sql.raw(fields.map((field) => `"${field}"`).join(", "));
  return sql`unnest(${sql.join(arrays, sql`, `)}) with ordinality as given(${names}, n)`;
}

/** Where each part begins, from 1, when they are joined. */
export function startsOf(parts: readonly Uint8Array[]): number[] {
  let start = 1;
  return parts.map((part) => {
    start += part.length;
    return start - part.length;
  });
}

/**
 * Byte strings as one parameter, which is far cheaper to send than an array of them.
 * Gives the expression for the one at `given.n`.
 */
export function givenBytes(parts: readonly Uint8Array[]): SQL {
  const starts = startsOf(parts);
  const lengths = parts.map((part) => part.length);
  return sql`substring((select ${Buffer.concat(parts)}::bytea)
    from (${array("int4", starts)})[given.n] for (${array("int4", lengths)})[given.n])`;
}

export interface StreamKey {
  component: number;
  column: number;
}

export const STREAM_KEY = { component: "int8", column: "int4" } as const;
export const RANGE = { from: "float8", to: "float8" } as const;
