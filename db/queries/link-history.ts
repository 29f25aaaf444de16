import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.ts";
import { namedBy } from "./components.ts";
import type { LinkRow } from "./links.ts";
import { given, RANGE, STREAM_KEY, select } from "./statements.ts";

/** Rows are listed by their end, then by the component that holds the link. */
export interface LinkPlace {
  to: number;
  component: number;
}

export interface LinkQuestion {
  /** Whether the component holds the link; else it is the target. */
  isForward: boolean;
  component: { key: number; id: string; uuid: string };
  column: number;
  targetTemplate: number;
  range: { from: number; to: number };
  after: LinkPlace | null;
  first: number;
}

/** `resolved` is the key of the target, if it exists. */
type FoundRow = Omit<LinkRow, "column"> & { resolved: number | null };

const FIELDS = {
  ...STREAM_KEY,
  ...RANGE,
  forward: "int4",
  id: "text",
  uuid: "text",
  targetTemplate: "int4",
  afterTo: "float8",
  afterKey: "int8",
  limit: "int4",
} as const;

/** The index by target is on `+ 0` of its later columns. */
function onPage(byTarget: boolean) {
  const [column, to] = ["column_id", "to_ms"].map((name) => sql.raw(byTarget ? `${name} + 0` : name));
  return sql`${column} = given."column" and ${to} > given."from" and from_ms < given."to" and ${to} >= given."afterTo"
    and (${to}, component + 0) > (given."afterTo", given."afterKey") order by ${to}, component limit given."limit"`;
}

/** For each question, a page of the rows that overlap its range. */
export async function linkHistories(tx: Transaction, questions: readonly LinkQuestion[]): Promise<FoundRow[][]> {
  const asked = questions.map(
    ({ isForward, component: { key, id, uuid }, range, after, first, column, targetTemplate }) => {
      const place = { afterTo: after?.to ?? -Infinity, afterKey: after?.component ?? 0 };
      return {
        forward: Number(isForward),
        component: key,
        id,
        uuid,
        column,
        targetTemplate,
        ...range,
        ...place,
        limit: first,
      };
    },
  );
  const rows = await select<FoundRow & { n: number }>(
    tx,
    sql`select n::int4, l.component, l.target, from_ms as "from", to_ms as "to",
        (select key from ${namedBy(sql`given."targetTemplate"`, sql`l.target`)} c limit 1) as resolved
      from ${given(asked, FIELDS)}, lateral (
        (select * from links where given.forward = 1 and component = given.component and ${onPage(false)}) union all
        (select * from links where given.forward = 0 and target = any(array[given.id, given.uuid]) and ${onPage(true)})) l
      order by n, to_ms, l.component`,
  );
  const found = questions.map((): FoundRow[] => []);
  for (const row of rows) found[row.n - 1]?.push(row);
  return found;
}
