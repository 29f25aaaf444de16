// The ids, keys and zones of a template's components, as columns.
import type { Transaction } from "../../../db/connection/database.ts";
import { briefsWithIds, briefsWithKeys } from "../../../db/queries/components.ts";
import type { Template } from "../../language/definitions.ts";
import type { Context } from "../model/context.ts";
import { askGraph } from "./cache.ts";
import { ABSENT, distinctKeys } from "./key-index.ts";
import type { Directory } from "./known.ts";

/** For each of some components, its own zone. Null if none has one. */
export type OwnZones = (string | null)[] | null;

export interface Components {
  keys: Float64Array;
  ids: string[];
  zones: OwnZones;
}

function zonesIn({ hasZones, positions, zones }: Directory, keys: Float64Array): OwnZones {
  if (!hasZones) return null;
  let found: OwnZones = null;
  for (let i = 0; i < keys.length; i++) {
    const position = positions.get(keys[i] as number);
    if (position === ABSENT || zones[position] === null) continue;
    found ??= new Array(keys.length).fill(null);
    found[i] = zones[position] as string;
  }
  return found;
}

function askByKeys<T>(tx: Transaction, template: Template, keys: Float64Array, answer: (directory: Directory) => T) {
  return askGraph(tx, async (graph) => {
    const directory = graph.directoryOf(template);
    const lacking: number[] = [];
    for (let i = 0; i < keys.length; i++) {
      if (directory.positions.get(keys[i] as number) === ABSENT) lacking.push(keys[i] as number);
    }
    const rows =
      lacking.length > 0 ? await briefsWithKeys(tx, template.id, distinctKeys(new Float64Array(lacking))) : [];
    return () => {
      for (const row of rows) directory.add(row);
      return answer(directory);
    };
  });
}

/** The keys may come in any order, and more than once. */
export const ownZonesOf = (tx: Transaction, template: Template, keys: Float64Array): Promise<OwnZones> =>
  askByKeys(tx, template, keys, (directory) => zonesIn(directory, keys));

/** Those that exist. The keys ascend, and are distinct. */
export function componentsWithKeys({ tx }: Context, template: Template, keys: Float64Array): Promise<Components> {
  return askByKeys(tx, template, keys, (directory) => {
    const found = new Float64Array(keys.length);
    const ids = new Array<string>(keys.length);
    let count = 0;
    for (let i = 0; i < keys.length; i++) {
      const position = directory.positions.get(keys[i] as number);
      if (position === ABSENT) continue;
      found[count] = keys[i] as number;
      ids[count++] = directory.ids[position] as string;
    }
    ids.length = count;
    const existing = found.subarray(0, count);
    return { keys: existing, ids, zones: zonesIn(directory, existing) };
  });
}

/** In the order given, with the key 0 for an id that names none. */
export function componentsWithIds({ tx }: Context, template: Template, ids: string[]): Promise<Components> {
  return askGraph(tx, async (graph) => {
    const directory = graph.directoryOf(template);
    const keys = new Float64Array(ids.length);
    const lacking = new Set<string>();
    function lookUp(): void {
      for (let i = 0; i < ids.length; i++) {
        keys[i] ||= directory.keysById.get(ids[i] as string) ?? 0;
        if (keys[i] === 0) lacking.add(ids[i] as string);
      }
    }
    lookUp();
    const rows = lacking.size > 0 ? await briefsWithIds(tx, template.id, [...lacking]) : [];
    return () => {
      for (const row of rows) directory.add(row);
      if (rows.length > 0) lookUp();
      return { keys, ids, zones: zonesIn(directory, keys) };
    };
  });
}
