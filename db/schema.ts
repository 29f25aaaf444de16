import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  customType,
  doublePrecision,
  index,
  integer,
  pgSequence,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
} from "drizzle-orm/pg-core";

// A plan may be cached while a table is empty, when every index looks as good as any other. So a look-up must fit only
// one, even by a column that is not the first: `+ 0` hides a column from all but an index on just that expression.

const bytea = customType<{ data: Uint8Array }>({ dataType: () => "bytea" });
/** Sorted by its bytes, so that all text with one prefix lies together in an index. */
const bytewiseText = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });
const int8 = (name: string) => bigint(name, { mode: "number" });
/** Epoch milliseconds. A double holds them exactly, and has the infinities that open ranges need. */
const time = doublePrecision;

const stream = () => ({ component: int8("component").notNull(), column: integer("column_id").notNull() });
const range = () => ({ from: time("from_ms").notNull(), to: time("to_ms").notNull() });

/** At most one row. Its table lock orders definitions against writes and runs. */
export const catalog = pgTable(
  "catalog",
  { version: integer("version").primaryKey(), definitions: text("definitions").notNull() },
  // A server that writes format 1 stops when it reads a later one. This stops it while there is no row to read.
  () => [check("upgrade_this_server", sql`not starts_with(definitions, '{"version":1,')`)],
);

/** The latest settle: no schedule or throttle holds back the work up to its ticket. Earlier ones are removed in time. */
export const deriver = pgTable("deriver", {
  hurried: int8("hurried").notNull(),
  hurriedAt: time("hurried_ms").notNull().default(0),
});

export const components = pgTable(
  "components",
  {
    key: int8("key").primaryKey().generatedAlwaysAsIdentity(),
    template: integer("template").notNull(),
    id: text("id").notNull(),
    uuid: text("uuid").notNull().default(sql`gen_random_uuid()::text`),
    zone: text("zone"),
    /** Null while it is the id. */
    name: text("name"),
    folder: bytewiseText("folder").notNull().default("/"),
  },
  (table) => [
    uniqueIndex("components_by_id").on(table.id, table.template),
    uniqueIndex("components_by_uuid").on(table.uuid),
    index("components_by_folder").on(table.template, table.folder),
  ],
);

/** The heads of one column's streams, for the components whose key divided by 32 is `pack`. */
export const headPacks = pgTable(
  "head_packs",
  {
    column: integer("column_id").notNull(),
    pack: int8("pack").notNull(),
    version: int8("version").notNull(),
    /** Random, and new with each version. Unlike a version, a rolled-back one never comes again. */
    stamp: int8("stamp").notNull(),
    /** Of all its streams. */
    samples: int8("samples").notNull(),
    /** A bit for each stream that has samples. */
    filled: integer("filled").notNull(),
    /** A character for each stream's state. Null unless some stream is not up to date, or has a stray sample. */
    marks: text("marks"),
    /** JSON: by position, the progress and state of the heads that have more to say than `data` holds. */
    notes: text("notes"),
    data: bytea("data").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.column, table.pack] }),
    index("head_packs_marked").on(table.column).where(sql`marks is not null`),
  ],
);

export const chunks = pgTable(
  "chunks",
  { ...stream(), first: time("first_ms").notNull(), last: time("last_ms").notNull(), data: bytea("data").notNull() },
  (table) => [primaryKey({ columns: [table.component, table.column, table.first] })],
);

/** Both indexes end in `to_ms`, so a question about recent time skips old history. */
export const links = pgTable("links", { ...stream(), ...range(), target: text("target").notNull() }, (table) => [
  primaryKey({ columns: [table.component, table.column, table.to] }),
  index("links_by_target").on(table.target, sql`(column_id + 0)`, sql`(to_ms + 0)`),
]);

/** The latest changes to `components` and `links`, for the caches: see `queries/graph-log.ts`. */
export const graphLog = pgTable("graph_log", {
  position: int8("position").primaryKey().generatedAlwaysAsIdentity(),
  stamp: int8("stamp").notNull(),
  /** A template's id or a link's. Null in a row that stands for older ones. */
  subject: integer("subject"),
  /** The components that changed, or whose links did. Null if they are many. */
  keys: int8("keys").array(),
  /** The id and the UUID of each of those components, or the target of each of those links. */
  names: text("names").array(),
  /** The earliest end of those links. */
  since: time("since_ms"),
});

export const tickets = pgSequence("tickets");

/** A row holds many changes of one kind to one subject: see `api/engine/invalidate/change-sets.ts`. */
export const changes = pgTable(
  "changes",
  {
    /** The oldest of its entries'. */
    ticket: int8("ticket").notNull(),
    /** A column's id, or a template's when components came or went. */
    subject: integer("subject").notNull(),
    entries: integer("entries").notNull(),
    data: bytea("data").notNull(),
    /** JSON: a name for each entry, unless they are changes to samples. */
    targets: text("targets"),
  },
  (table) => [index("changes_by_ticket").on(table.ticket)],
);

/** Ranges of rows to derive again: see `queries/packed-stale.ts`. */
export const stale = pgTable(
  "stale",
  {
    column: integer("column_id").notNull(),
    unit: integer("unit").notNull(),
    ticket: int8("ticket").notNull(),
    /** A byte for each entry: its component's key, less the unit's first. */
    offsets: bytea("offsets").notNull(),
    /** The range of every entry, or else the hull of those that are not empty. */
    ...range(),
    /** No bytes if all entries have the same range, and else two little-endian doubles for each. */
    ranges: bytea("ranges").notNull(),
  },
  (table) => [
    index("stale_by_ticket").on(table.column, table.ticket),
    index("stale_by_unit").on(table.unit, sql`(column_id + 0)`),
  ],
);

/** A deriver rewrites the row of each unit that it claims: see `queries/units.ts`. */
export const units = pgTable(
  "units",
  { column: integer("column_id").notNull(), unit: integer("unit").notNull() },
  (table) => [primaryKey({ columns: [table.column, table.unit] })],
);

export const referenceIds = pgSequence("reference_ids");

export const referenceLoads = pgTable(
  "reference_loads",
  {
    map: bytewiseText("map").notNull(),
    effectiveAt: time("effective_ms").notNull(),
    id: int8("id").notNull(),
    count: integer("count").notNull(),
    buckets: integer("buckets").notNull(),
    loadedAt: time("loaded_ms").notNull(),
  },
  (table) => [primaryKey({ columns: [table.map, table.effectiveAt] })],
);

/** The entries of a load whose keys hash to one bucket, as a JSON list of pairs. */
export const referenceBuckets = pgTable(
  "reference_buckets",
  { load: int8("load").notNull(), bucket: integer("bucket").notNull(), entries: text("entries").notNull() },
  (table) => [primaryKey({ columns: [table.load, table.bucket] })],
);

/** When a stream next has something to do: because it follows the clock, or because its work is `held` until then. */
export const alarms = pgTable(
  "alarms",
  {
    ...stream(),
    due: time("due_ms").notNull(),
    held: boolean("held").notNull(),
    /** The ticket of the latest settle that was known when it was set. */
    hurried: int8("hurried").notNull().default(0),
  },
  (table) => [
    primaryKey({ columns: [table.component, table.column] }),
    index("alarms_by_time").on(table.due),
    index("alarms_held").on(table.hurried).where(sql`held`),
  ],
);

export const checkpoints = pgTable(
  "checkpoints",
  { ...stream(), time: time("time_ms").notNull(), state: text("state").notNull() },
  (table) => [primaryKey({ columns: [table.component, table.column, table.time] })],
);

/** Devices' messages that were refused: one row for each source and code, with the latest error. */
export const refusedMessages = pgTable(
  "refused_messages",
  {
    source: text("source").notNull(),
    code: text("code").notNull(),
    message: text("message").notNull(),
    count: int8("count").notNull(),
    ...range(),
  },
  (table) => [primaryKey({ columns: [table.source, table.code] })],
);

/** A revoked key keeps its row, so that revoking the last one does not open the server. */
export const keys = pgTable(
  "keys",
  {
    id: text("id").primaryKey(),
    hash: text("hash").notNull(),
    name: text("name").notNull(),
    /** With spaces between them. */
    scopes: text("scopes").notNull(),
    createdAt: time("created_ms").notNull(),
    revokedAt: time("revoked_ms"),
    /** Rises with each change to the table, so that a server reads only what is new to it. */
    revision: int8("revision").notNull(),
  },
  (table) => [index("keys_by_revision").on(table.revision)],
);

/** The rules that the data is stored under, for each time zone in use. They change only with the catalog's version. */
export const zoneRules = pgTable("zone_rules", {
  /** In lower case. */
  zone: text("zone").primaryKey(),
  /** Of IANA's zone data, such as `2025c`. */
  release: text("release").notNull(),
  /** JSON: the zone's offsets, and the times at which they change. */
  rules: text("rules").notNull(),
});

/** Interval samples that could not move onto their grid, because another value was there. Each value is JSON. */
export const displacedSamples = pgTable(
  "displaced_samples",
  { ...stream(), time: time("time_ms").notNull(), value: text("value").notNull() },
  (table) => [primaryKey({ columns: [table.component, table.column, table.time] })],
);
