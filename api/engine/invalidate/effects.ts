// What changes have done to whatever is read through each of many components.
import { normalize, type Range } from "../../time/ranges.ts";
import { ABSENT, distinctKeys, KeyIndex, withRoom } from "../graph/key-index.ts";
import type { StaleRanges } from "../model/queues.ts";
import { type ChangeColumns, newChangeColumns } from "./change-sets.ts";

/**
 * From `froms` to `tos` values or members may differ. From `movedFroms` to `movedTos` a link makes a moved start or reach
 * matter. An entry in which both are empty says nothing.
 */
export type Effects = ChangeColumns;

export const NO_EFFECTS: Effects = newChangeColumns(0);

const [COMPONENT, TICKET, FROM, TO, MOVED_FROM, MOVED_TO, CELLS] = [0, 1, 2, 3, 4, 5, 6];

/** Gathers entries. Those of one component get the oldest of their tickets, and their ranges are joined where they touch. */
export class EffectMerger {
  private readonly index = new KeyIndex();
  private cells: Float64Array;
  private used = 0;
  /** By the position of a component's cells, its ranges that did not touch the one there. */
  private readonly others = new Map<number, Range[]>();

  constructor(expected = 0) {
    this.cells = new Float64Array(expected * CELLS);
  }

  private positionOf(component: number): number {
    const known = this.index.get(component);
    if (known !== ABSENT) return known;
    const at = this.used;
    this.used += CELLS;
    if (this.used > this.cells.length) this.cells = withRoom(this.cells, this.used);
    const { cells } = this;
    this.index.set(component, at);
    cells[at + COMPONENT] = component;
    cells[at + TICKET] = cells[at + FROM] = cells[at + MOVED_FROM] = Infinity;
    cells[at + TO] = cells[at + MOVED_TO] = -Infinity;
    return at;
  }

  add(component: number, ticket: number, from: number, to: number, movedFrom: number, movedTo: number): void {
    if (!(from < to) && !(movedFrom < movedTo)) return;
    const at = this.positionOf(component);
    const { cells } = this;
    if (ticket < (cells[at + TICKET] as number)) cells[at + TICKET] = ticket;
    if (movedFrom < movedTo) {
      if (movedFrom < (cells[at + MOVED_FROM] as number)) cells[at + MOVED_FROM] = movedFrom;
      if (movedTo > (cells[at + MOVED_TO] as number)) cells[at + MOVED_TO] = movedTo;
    }
    if (!(from < to)) return;
    const knownFrom = cells[at + FROM] as number;
    const knownTo = cells[at + TO] as number;
    if (knownFrom < knownTo && (from > knownTo || to < knownFrom)) {
      this.addOther(at, { from, to });
      return;
    }
    if (from < knownFrom) cells[at + FROM] = from;
    if (to > knownTo) cells[at + TO] = to;
  }

  private addOther(at: number, range: Range): void {
    const ranges = this.others.get(at);
    const last = ranges?.at(-1);
    if (last && last.from <= range.from && range.from <= last.to) last.to = Math.max(last.to, range.to);
    else if (ranges) ranges.push(range);
    else this.others.set(at, [range]);
  }

  addAll({ components, tickets, froms, tos, movedFroms, movedTos }: Effects): this {
    for (let i = 0; i < components.length; i++) {
      const [component, ticket] = [components[i] as number, tickets[i] as number];
      this.add(component, ticket, froms[i] as number, tos[i] as number, movedFroms[i] as number, movedTos[i] as number);
    }
    return this;
  }

  /** In the order of the components, and then of time. Only a component's first entry says what has moved. */
  merged(): Effects {
    const { cells, index, others } = this;
    const keys = new Float64Array(this.used / CELLS);
    for (let i = 0; i < keys.length; i++) keys[i] = cells[i * CELLS + COMPONENT] as number;
    let length = keys.length;
    for (const [at, ranges] of others) {
      const [first, ...later] = normalize([
        { from: cells[at + FROM] as number, to: cells[at + TO] as number },
        ...ranges,
      ]);
      cells[at + FROM] = (first as Range).from;
      cells[at + TO] = (first as Range).to;
      others.set(at, later);
      length += later.length;
    }
    const effects = newChangeColumns(length);
    const { components, tickets, froms, tos, movedFroms, movedTos } = effects;
    const sorted = distinctKeys(keys);
    for (let k = 0, i = 0; k < sorted.length; k++) {
      const at = index.get(sorted[k] as number);
      components[i] = sorted[k] as number;
      tickets[i] = cells[at + TICKET] as number;
      froms[i] = cells[at + FROM] as number;
      tos[i] = cells[at + TO] as number;
      movedFroms[i] = cells[at + MOVED_FROM] as number;
      movedTos[i++] = cells[at + MOVED_TO] as number;
      if (others.size === 0) continue;
      for (const { from, to } of others.get(at) ?? []) {
        components[i] = sorted[k] as number;
        tickets[i] = cells[at + TICKET] as number;
        froms[i] = from;
        tos[i] = to;
        movedFroms[i] = Infinity;
        movedTos[i++] = -Infinity;
      }
    }
    return effects;
  }

  /** None if it has no entry. */
  staleRanges(column: number): StaleRanges[] {
    const { components, froms, tos, tickets } = this.merged();
    return components.length > 0 ? [{ column, components, froms, tos, tickets }] : [];
  }
}

/** Effects whose components ascend are given back as they are. */
export function merged(effects: Effects): Effects {
  const { components } = effects;
  for (let i = 1; i < components.length; i++) {
    if ((components[i - 1] as number) >= (components[i] as number)) return new EffectMerger().addAll(effects).merged();
  }
  return effects;
}
