// Removes streams with all that is stored about them. The caller holds off all other writers.
import type { Transaction } from "../../../db/connection/database.ts";
import { columnsWithHeads } from "../../../db/queries/packs.ts";
import { deleteRowsOfColumns, deleteRowsOfComponents } from "../../../db/queries/removal.ts";
import type { Template } from "../../language/definitions.ts";
import { derivedAmong } from "../model/dependents.ts";
import { faultColumnsOf } from "../model/faults.ts";
import { removeHeads } from "./heads.ts";
import { forgetSeenPacks } from "./packs.ts";

/** On every component of their template. */
export async function removeColumns(tx: Transaction, template: number, columns: readonly number[]): Promise<void> {
  await deleteRowsOfColumns(tx, template, columns);
  forgetSeenPacks(tx);
}

/** All the streams of these components. */
export async function removeStreams(tx: Transaction, template: Template, keys: readonly number[]): Promise<void> {
  if (keys.length === 0) return;
  const sorted = keys.toSorted((a, b) => a - b);
  const columns = [...template.columns.values()].flatMap(({ id }) => [id, ...faultColumnsOf(id)]);
  for (const column of await columnsWithHeads(tx, columns, sorted[0] as number, sorted.at(-1) as number)) {
    await removeHeads(
      tx,
      sorted.map((component) => ({ component, column })),
    );
  }
  const derivedColumns = derivedAmong(template.columns).map(({ id }) => id);
  await deleteRowsOfComponents(tx, keys, derivedColumns);
}
