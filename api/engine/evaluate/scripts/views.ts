// The variables of a series script. Each is read like a derived stream of its own, which is never stored.

import type { Paging } from "../../../language/definitions.ts";
import { gridOf, widen } from "../../../time/grid.ts";
import { hull, isEmpty, NO_TIME, type Range } from "../../../time/ranges.ts";
import type { Progress } from "../../model/progress.ts";
import type { Binding } from "../bindings.ts";
import { type Bounds, boundsOf } from "../bounds.ts";
import type { Page } from "../page.ts";
import { movedRows } from "../staleness.ts";

export interface View {
  page: Page;
  bounds: Bounds;
}

export const pagingOf = ({ column }: Pick<Page, "column">) => column.derivation.script?.series as Paging;

/** The whole pages that see a range of a variable's times. */
export function pagesReading({ page, lookBackMs, lookAheadMs }: Paging, zone: string, { from, to }: Range): Range {
  return from < to ? widen(gridOf(page, zone), { from: from - lookAheadMs, to: to + lookBackMs }) : NO_TIME;
}

/** Sets the rows of `bounds` to the pages that the variables touch. Gives the pages that their new bounds change. */
export function planViews(page: Page, claim: Pick<Progress, "cyclic">, before: Bounds, bounds: Bounds, now: number) {
  const paging = pagingOf(page);
  const views = paging.views.map((column, i): View => {
    const binding = page.bindings[i] as Binding;
    const [bindings, grid] = [[binding], binding.windows];
    const { rows, reach } = boundsOf(column, bindings, grid, now, claim.cyclic !== undefined);
    return { page: { ...page, column, bindings, grid, upTo: Math.ceil(reach ?? -Infinity) }, bounds: { rows, reach } };
  });
  const pages = widen(
    gridOf(paging.page, page.zone),
    views.reduce((all, view) => hull(all, view.bounds.rows ?? NO_TIME), NO_TIME),
  );
  const rows = { from: Math.max(pages.from, page.column.derivation.effective ?? -Infinity), to: pages.to };
  bounds.rows = isEmpty(rows) ? undefined : rows;
  bounds.views = views.map((view) => view.bounds);
  const moved = views.flatMap((view, i) =>
    movedRows(view.page.bindings, view.page.grid, before.views?.[i] ?? {}, view.bounds),
  );
  return { views, moved: moved.map((range) => pagesReading(paging, page.zone, range)) };
}
