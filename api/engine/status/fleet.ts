// Derived streams across all components, by state and by notice.
import { type ColumnKey, countInState, streamsInState, streamsWithNotices } from "../../../db/status.ts";
import type { DerivationState, Stream } from "../api.ts";
import type { Context } from "../context.ts";
import { ROOM_FOR_CAUSES } from "../derive/faults.ts";
import { templateNamed } from "../names.ts";
import { derivedAmong } from "../readers.ts";
import type { FleetRequest, Notice, Placed } from "./api.ts";
import { streamsAt } from "./batches.ts";
import { notices, positionOf } from "./notices.ts";

const STATES: readonly DerivationState[] = ["UP_TO_DATE", "PENDING", "WAITING", "FAILED", "THROTTLED"];

function columnsOf({ catalog }: Context, template: string | null): ColumnKey[] {
  const { columns } = template === null ? catalog : templateNamed(catalog, template);
  return derivedAmong(columns).map(({ id, template }) => ({ column: id, template: template.id }));
}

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

export async function listNotices(
  context: Context,
  { template, after, first }: FleetRequest,
): Promise<Placed<Notice>[]> {
  const [column = 0, component = 0, position = 0] = after;
  // The page before may have ended among one stream's notices, so that stream is taken again.
  const before = { column, component: component - 1 };
  const keys = await streamsWithNotices(context.tx, columnsOf(context, template), ROOM_FOR_CAUSES, before, first + 1);
  const found = await notices(context, keys.flatMap(await streamsAt(context, keys)));
  return found
    .flat()
    .map((item) => ({ place: [...placeOf(item.stream), positionOf(item)], item }))
    .filter(({ place, item }) => place[0] !== column || place[1] !== component || positionOf(item) > position)
    .slice(0, first);
}
