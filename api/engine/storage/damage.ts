// A chunk whose bytes are not those that were stored.

import type { Chunk } from "../../../db/queries/chunks.ts";
import { componentsByKey } from "../../../db/queries/components.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import type { Range } from "../../time/ranges.ts";
import { writeStamp } from "../../time/stamps.ts";
import type { Context } from "../model/context.ts";
import { ownerOfColumn } from "../model/faults.ts";

export const spanOf = ({ first, last }: Chunk): Range => ({ from: first, to: last + 1 });

export class Damage extends Error {
  override name = "Damage";
  readonly stream: StreamKey | undefined;
  readonly range: Range;
  /** They join the code in the error's extensions. */
  readonly details: { stream?: string; from: string; to: string };

  constructor(
    chunk: Chunk,
    readonly reason: string,
  ) {
    super(reason);
    this.stream = chunk.stream;
    this.range = spanOf(chunk);
    this.details = { from: writeStamp(this.range.from), to: writeStamp(this.range.to) };
  }
}

/** Makes damage name its stream, its times and the way out. Other errors pass as they are. */
export async function explainDamage<E>({ tx, catalog }: Context, error: E): Promise<E> {
  if (!(error instanceof Damage) || !error.stream) return error;
  const column = catalog.columns.get(ownerOfColumn(error.stream.column));
  const [component] = await componentsByKey(tx, [error.stream.component]);
  if (!column || !component) return error;
  const { details } = error;
  details.stream = `${column.template.name}/${component.id}/${column.name}`;
  const fix = column.derivation
    ? "Derive that range again with derivationsRederive."
    : "Delete that whole range with samplesDelete, and write its samples again.";
  error.message = `${details.stream} cannot be read from ${details.from} to ${details.to}. ${error.reason} ${fix}`;
  return error;
}
