// Streams across all components, by state and by notice.
import { countNotices, type Source, streamsWithNotices } from "../../../../db/queries/notices.ts";
import type { StreamKey } from "../../../../db/queries/statements.ts";
import { type ColumnKey, countInState, streamsInState } from "../../../../db/queries/status.ts";
import type { Catalog, Column } from "../../../language/definitions.ts";
import type { Context } from "../../model/context.ts";
import { CAUSES, faultColumn } from "../../model/faults.ts";
import { templateNamed } from "../../model/names.ts";
import type { DerivationState, Stream } from "../../model/nouns.ts";
import type { FleetRequest, Notice, NoticeCause, Placed } from "./api.ts";
import { streamsAt } from "./batches.ts";
import { withDetails } from "./details.ts";
import { causesOfLeftOut, isNamedForStrays, NOTICE_CAUSES, plainNotices, positionOf } from "./notices.ts";

const STATES: readonly DerivationState[] = ["UP_TO_DATE", "PENDING", "WAITING", "FAILED", "THROTTLED"];

/** In the order of their ids. */
function allColumnsOf(catalog: Catalog, template: string | null): Column[] {
  const { columns } = template === null ? catalog : templateNamed(catalog, template);
  return [...columns.values()].sort((a, b) => a.id - b.id);
}

const columnsOf = ({ catalog }: Context, template: string | null): ColumnKey[] =>
  allColumnsOf(catalog, template)
    .filter(({ derivation }) => derivation)
    .map(({ id, template }) => ({ column: id, template: template.id }));

const placeOf = ({ column, component }: Stream) => [column.id, component.key];

export function countStates(context: Context, template: string | null) {
  const columns = columnsOf(context, template);
  return Promise.all(STATES.map(async (state) => ({ state, count: await countInState(context.tx, columns, state) })));
}

export async function listInState(
  context: Context,
  state: DerivationState,
  request: FleetRequest,
): Promise<Placed<Stream>[]> {
  const [column = 0, component = 0] = request.after;
  const keys = await streamsInState(
    context.tx,
    columnsOf(context, request.template),
    state,
    { column, component },
    request.first,
  );
  return keys.flatMap(await streamsAt(context, keys)).map((item) => ({ place: placeOf(item), item }));
}

/** Where each cause's notices on a column would be kept. */
function sourcesOf(catalog: Catalog, column: Column): (Source & { cause: NoticeCause })[] {
  const { id, derivation } = column;
  const causes = derivation ? CAUSES : causesOfLeftOut(catalog, column);
  const marks = derivation ? (["failed"] as const) : isNamedForStrays(column) ? (["stray"] as const) : [];
  return [
    ...marks.map((kind) => ({ column: id, cause: kind, kind })),
    ...causes.map((cause) => ({ column: id, cause, kind: "hidden" as const, hidden: faultColumn(id, cause) })),
  ];
}

export async function countNoticesByCause({ tx, catalog }: Context, template: string | null) {
  const sources = allColumnsOf(catalog, template).flatMap((column) => sourcesOf(catalog, column));
  const counts = await countNotices(tx, sources);
  return NOTICE_CAUSES.map((cause) => ({
    cause,
    count: sources.reduce((sum, source, i) => sum + (source.cause === cause ? (counts[i] ?? 0) : 0), 0),
  })).filter(({ count }) => count > 0);
}

export async function listNotices(
  context: Context,
  { template, after, first }: FleetRequest,
  cause: NoticeCause | null,
): Promise<Placed<Notice>[]> {
  const { tx, catalog } = context;
  const [column = 0, component = 0, position = 0] = after;
  const isWanted = (each: { cause: NoticeCause }) => cause === null || each.cause === cause;
  const keys: StreamKey[] = [];
  for (const each of allColumnsOf(catalog, template).filter(({ id }) => id >= column)) {
    const [source, ...others] = sourcesOf(catalog, each).filter(isWanted);
    if (!source || keys.length > first) continue;
    // The page before may have ended among one stream's notices, so that stream is taken again.
    const before = each.id === column ? component - 1 : 0;
    keys.push(...(await streamsWithNotices(tx, [source, ...others], before, first + 1 - keys.length)));
  }
  const found = await plainNotices(context, keys.flatMap(await streamsAt(context, keys)));
  const isNew = (notice: Notice) =>
    notice.stream.column.id !== column || notice.stream.component.key !== component || positionOf(notice) > position;
  const page = await withDetails(context, found.flat().filter(isWanted).filter(isNew).slice(0, first));
  return page.map((item) => ({ place: [...placeOf(item.stream), positionOf(item)], item }));
}
