// Loads what a batch of stale streams of one column depends on, in a few queries.
import { type ComponentRow, componentsByKey } from "../../../db/queries/components.ts";
import type { Head } from "../../../db/queries/heads.ts";
import type { StaleRange } from "../../../db/queries/stale.ts";
import type { DerivedColumn } from "../../language/definitions.ts";
import type { Binding } from "../evaluate/bindings.ts";
import { findLacks } from "../evaluate/notices/lacks.ts";
import { findLoops } from "../graph/loops.ts";
import type { Context } from "../model/context.ts";
import { type Cause, faultColumn } from "../model/faults.ts";
import { type Progress, progressOf } from "../model/progress.ts";
import { loadHeads } from "../storage/heads.ts";
import { bind } from "./bindings.ts";

export interface Claim {
  component: ComponentRow;
  stale: StaleRange[];
  ticket: number;
  head: Head;
  faultHeads: Map<Cause, Head>;
  bindings: Binding[];
  cyclic: Progress["cyclic"];
  /** The ids of the components on a loop through it. */
  loop: string[] | null;
}

export async function idsOf({ tx }: Context, keys: readonly number[]): Promise<string[]> {
  const ids = new Map((await componentsByKey(tx, keys)).map(({ key, id }) => [key, id]));
  return keys.map((key) => ids.get(key) as string);
}

export async function loadClaims(
  context: Context,
  column: DerivedColumn,
  components: readonly ComponentRow[],
  staleRanges: ReadonlyMap<number, StaleRange[]>,
): Promise<Claim[]> {
  const keys = components.map(({ key }) => key);
  const [heads, bindings, { cyclic, loops }] = await Promise.all([
    loadHeads(
      context.tx,
      keys.map((component) => ({ component, column: column.id })),
    ),
    bind(context, column, components),
    findLoops(context.tx, column, keys),
  ]);
  const claims = components.map((component, i): Claim => {
    const stale = staleRanges.get(component.key) ?? [];
    return {
      component,
      stale,
      ticket: stale.reduce((oldest, { ticket }) => Math.min(oldest, ticket), Infinity),
      head: heads[i] as Head,
      faultHeads: new Map(),
      bindings: bindings[i] ?? [],
      cyclic: cyclic.get(component.key),
      loop: null,
    };
  });

  const faulty = claims.flatMap((claim) => (progressOf(claim.head).faults ?? []).map((cause) => ({ claim, cause })));
  const faultHeads = await loadHeads(
    context.tx,
    faulty.map(({ claim, cause }) => ({ component: claim.component.key, column: faultColumn(column.id, cause) })),
  );
  for (const [i, { claim, cause }] of faulty.entries()) claim.faultHeads.set(cause, faultHeads[i] as Head);
  for (const claim of claims) {
    const loop = loops.get(claim.component.key);
    if (loop) claim.loop = await idsOf(context, loop);
  }
  await findLacks(context, column, claims);
  return claims;
}
