// The ids, keys and zones of a template's components, as columns.
import { componentsByKey, findComponents } from "../../../db/queries/components.ts";
import type { Template } from "../../language/definitions.ts";
import type { Context } from "../model/context.ts";

export interface Components {
  keys: Float64Array;
  ids: string[];
  /** Their own zones. Null if none has one. */
  zones: (string | null)[] | null;
}

const zonesOf = (rows: readonly ({ zone: string | null } | null)[]) =>
  rows.some((row) => row?.zone) ? rows.map((row) => row?.zone ?? null) : null;

/** Those that exist. The keys ascend, and are distinct. */
export async function componentsWithKeys(
  { tx }: Context,
  _template: Template,
  keys: Float64Array,
): Promise<Components> {
  const rows = await componentsByKey(tx, [...keys]);
  return { keys: Float64Array.from(rows, ({ key }) => key), ids: rows.map(({ id }) => id), zones: zonesOf(rows) };
}

/** In the order given, with the key 0 for an id that names none. */
export async function componentsWithIds({ tx }: Context, template: Template, ids: string[]): Promise<Components> {
  const rows = await findComponents(
    tx,
    ids.map((id) => ({ template: template.id, id })),
  );
  return { keys: Float64Array.from(rows, (row) => row?.key ?? 0), ids, zones: zonesOf(rows) };
}
