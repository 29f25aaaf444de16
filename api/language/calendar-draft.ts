// The cycles and time filters of a draft, which statements create and drop.
import { BUILT_IN_CYCLES, type Cycle } from "../time/cycles.ts";
import type { TimeFilter } from "../time/filters.ts";
import { checkCycle, checkFilter } from "./check/calendar.ts";
import { didYouMean, Mistake } from "./mistakes.ts";
import type { CalendarChange, CycleSyntax, FilterSyntax, Word } from "./syntax/tree.ts";

export interface Registry<Item> {
  what: "cycle" | "time filter";
  items: Map<string, Item>;
  /** The zone that each item names, as it was written. */
  zones: Map<string, Word>;
  /** The last drop of each name: what it dropped, and the statement's offset. */
  drops: Map<string, { item: Item; offset: number }>;
}

export interface Calendar {
  /** With the built-in ones. */
  cycles: Registry<Cycle>;
  filters: Registry<TimeFilter>;
}

export const newCalendar = (): Calendar => ({
  cycles: { what: "cycle", items: new Map(BUILT_IN_CYCLES), zones: new Map(), drops: new Map() },
  filters: { what: "time filter", items: new Map(), zones: new Map(), drops: new Map() },
});

export function itemNamed<Item>({ what, items }: Registry<Item>, { text, offset }: Word): Item {
  const item = items.get(text);
  if (item) return item;
  const known = items.size > 0 ? `, or write one of ${[...items.keys()].join(", ")}` : "";
  const fix = didYouMean(text, items.keys()) || `; create it with CREATE ${what.toUpperCase()}${known}`;
  throw new Mistake(`no ${what} \`${text}\`${fix}`, offset);
}

/** What exists, and what the statements dropped. */
export const everNamed = <Item>({ items, drops }: Registry<Item>): ReadonlyMap<string, Item> =>
  drops.size === 0 ? items : new Map([...[...drops].map(([name, { item }]) => [name, item] as const), ...items]);

function create<Item>({ what, items, zones }: Registry<Item>, syntax: CycleSyntax | FilterSyntax, item: Item): void {
  const { text, offset } = syntax.name;
  if (text === "") throw new Mistake(`give the ${what} a name`, offset);
  if (items.has(text)) throw new Mistake(`${what} \`${text}\` already exists; use another name`, offset);
  items.set(text, item);
  if (syntax.clauses.TIMEZONE_ID) zones.set(text, syntax.clauses.TIMEZONE_ID.value);
}

function drop<Item>(registry: Registry<Item>, name: Word, offset: number): void {
  registry.drops.set(name.text, { item: itemNamed(registry, name), offset });
  registry.items.delete(name.text);
  registry.zones.delete(name.text);
}

export function changeCalendar({ cycles, filters }: Calendar, change: CalendarChange & { offset: number }): void {
  const { name, offset } = change;
  switch (change.kind) {
    case "createCycle":
      create(cycles, change, checkCycle(change));
      break;
    case "createFilter":
      create(filters, change, checkFilter(change));
      break;
    case "dropCycle":
      if (BUILT_IN_CYCLES.has(name.text)) {
        throw new Mistake(
          `cycle \`${name.text}\` is built in; only those that were created can be dropped`,
          name.offset,
        );
      }
      drop(cycles, name, offset);
      break;
    case "dropFilter":
      drop(filters, name, offset);
      break;
  }
}
