import { type Cycle, DEFAULT_ANCHOR_YEAR, inAnchorYear } from "../../time/cycles.ts";
import type { TimeFilter } from "../../time/filters.ts";
import { everNamed, itemNamed, type Registry } from "../calendar-draft.ts";
import type { Column, Objection, Template } from "../definitions.ts";
import { type Draft, type DraftColumn, streamNamed, tableNamed } from "../draft.ts";
import { Mistake } from "../mistakes.ts";
import type { Word } from "../syntax/tree.ts";

/** A statement drops what a definition reads. The offset is that statement's. */
export class InUse extends Mistake {}

/** A mistake in a definition that the statements did not touch, so it has no place in their text. */
export class Broken extends Error {}

/** A column being checked, and the names that it can see. */
export interface Scope extends DraftColumn {
  /** `table.column` */
  label: string;
  table(name: Word): Template;
  stream(template: Template, name: Word): Column;
  cycle(name: Word): Cycle;
  filter(name: Word): TimeFilter;
  /** Refuses the column unless it is stored already. */
  object(message: string, offset: number): void;
  /** The cycles and filters that exist, and those that the statements dropped. */
  everNamed: { cycles: ReadonlyMap<string, Cycle>; filters: ReadonlyMap<string, TimeFilter> };
}

/** All that a variable's options can name. */
export type CalendarNames = Pick<Scope, "cycle" | "filter">;

export function scopeOf(
  draft: Draft,
  templates: ReadonlyMap<string, Template>,
  owner: Template,
  column: DraftColumn,
  objections: Objection[],
): Scope {
  const label = `${owner.name}.${column.syntax.name.text}`;
  const writtenAt = column.touched ? column.syntax.name.offset : -1;
  // A namesake made after the drop is not what this definition was written to read.
  const refuseIfDropped = (name: string, droppedAt: number | undefined): void => {
    if (droppedAt === undefined || droppedAt < writtenAt) return;
    throw new InUse(`cannot drop \`${name}\`: \`${label}\` uses it; drop or change \`${label}\` too`, droppedAt);
  };
  const registered = <Item>(registry: Registry<Item>, name: Word): Item => {
    refuseIfDropped(name.text, registry.drops.get(name.text)?.offset);
    return itemNamed(registry, name);
  };
  const year = owner.anchorYear;
  const cycles = everNamed(draft.cycles);
  return {
    ...column,
    label,
    table(name) {
      refuseIfDropped(name.text, draft.drops.get(name.text));
      return tableNamed(templates, name);
    },
    stream(template, name) {
      for (const each of [template.name, `${template.name}.${name.text}`]) refuseIfDropped(each, draft.drops.get(each));
      return streamNamed(template, name);
    },
    cycle: (name) => inAnchorYear(registered(draft.cycles, name), year),
    filter: (name) => registered(draft.filters, name),
    object(message, offset) {
      objections.push({ subject: label, message, offset: column.touched ? offset : null });
    },
    everNamed: {
      cycles:
        year === DEFAULT_ANCHOR_YEAR
          ? cycles
          : new Map([...cycles].map(([name, each]) => [name, inAnchorYear(each, year)])),
      filters: everNamed(draft.filters),
    },
  };
}

/** Runs a check of the scope's column. */
export function within<Result>(scope: Scope, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (scope.touched || !(error instanceof Mistake) || error instanceof InUse) throw error;
    throw new Broken(`\`${scope.label}\`: ${error.message}`);
  }
}
