// What a thread knows of one version of the graph.
import type { LoggedChange } from "../../../db/queries/graph-log.ts";
import type { Column, Template } from "../../language/definitions.ts";
import { EdgeStore } from "./edge-store.ts";
import { ABSENT, KeyIndex } from "./key-index.ts";

/** Of heap, beside its id's characters. */
const COMPONENT_BYTES = 96;

/** The components of one template that have been asked about. That one does not exist is never kept. */
export class Directory {
  readonly positions = new KeyIndex();
  readonly ids: string[] = [];
  readonly zones: (string | null)[] = [];
  readonly keysById = new Map<string, number>();
  /** The edges of the hops that follow no link. */
  readonly selections = new Map<string, Float64Array>();
  hasZones = false;
  private heapBytes = 0;

  get bytes(): number {
    let bytes = this.heapBytes + this.positions.bytes;
    for (const edges of this.selections.values()) bytes += edges.byteLength;
    return bytes;
  }

  add({ key, id, zone }: { key: number; id: string; zone: string | null }): void {
    if (this.positions.get(key) !== ABSENT) return;
    this.positions.set(key, this.ids.length);
    this.ids.push(id);
    this.zones.push(zone);
    this.keysById.set(id, key);
    this.hasZones ||= zone !== null;
    this.heapBytes += COMPONENT_BYTES + 2 * id.length + (zone ? 16 + zone.length : 0);
  }

  drop(key: number): void {
    const position = this.positions.get(key);
    if (position === ABSENT) return;
    this.keysById.delete(this.ids[position] as string);
    this.positions.set(key, ABSENT);
  }
}

interface LinkEnd {
  link: number;
  /** The id of the template that it references. A preview's may differ from the saved one. */
  target: number;
  isForward: boolean;
  store: EdgeStore;
}

export class KnownGraph {
  private readonly directories = new Map<number, Directory>();
  private readonly ends = new Map<string, LinkEnd>();
  /** What has been worked out from the rest, under names that its makers choose. Any change ends it. */
  readonly results = new Map<string, { bytes: number }>();

  get bytes(): number {
    let bytes = 0;
    for (const directory of this.directories.values()) bytes += directory.bytes;
    for (const { store } of this.ends.values()) bytes += store.bytes;
    for (const result of this.results.values()) bytes += result.bytes;
    return bytes;
  }

  get isEmpty(): boolean {
    return this.directories.size + this.ends.size === 0;
  }

  directoryOf({ id }: Template): Directory {
    const directory = this.directories.get(id) ?? new Directory();
    this.directories.set(id, directory);
    return directory;
  }

  storeOf(link: Column, isForward: boolean): EdgeStore {
    const target = (link.references as Template).id;
    const name = `${link.id} ${target} ${isForward}`;
    const end = this.ends.get(name) ?? { link: link.id, target, isForward, store: new EdgeStore(isForward) };
    this.ends.set(name, end);
    return end.store;
  }

  /** Forgets what a change has touched. Templates and columns take their ids from one count. */
  forget({ subject, keys, targets, holders, since }: LoggedChange): void {
    this.results.clear();
    const directory = this.directories.get(subject as number);
    directory?.selections.clear();
    if (!keys) this.directories.delete(subject as number);
    else for (const key of keys) directory?.drop(key);
    for (const [name, { link, target, isForward, store }] of this.ends) {
      if (subject !== link && subject !== target) continue;
      const [near, far] = subject === link ? [keys, targets] : [holders, keys];
      const touched = keys && (isForward ? near : far);
      for (const key of touched ?? []) store.drop(key, since ?? -Infinity);
      if (touched) store.tidy();
      else this.ends.delete(name);
    }
  }
}
