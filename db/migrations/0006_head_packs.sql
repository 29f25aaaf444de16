-- Heads are stored 32 to a row, as docs/storage-format.md lays them out.
LOCK TABLE "heads" IN ACCESS EXCLUSIVE MODE;--> statement-breakpoint
-- On Citus the heads of one pack lie on different workers, so they are first brought to the coordinator.
DO $$ BEGIN
  IF to_regclass('headrace_citus.probe') IS NOT NULL THEN
    PERFORM undistribute_table('heads');
  END IF;
END $$;--> statement-breakpoint
CREATE TABLE "head_packs" (
	"column_id" integer NOT NULL,
	"pack" bigint NOT NULL,
	"version" bigint NOT NULL,
	"stamp" bigint NOT NULL,
	"samples" bigint NOT NULL,
	"filled" integer NOT NULL,
	"marks" text,
	"notes" text,
	"data" "bytea" NOT NULL,
	CONSTRAINT "head_packs_column_id_pack_pk" PRIMARY KEY("column_id","pack")
);
--> statement-breakpoint
CREATE INDEX "head_packs_marked" ON "head_packs" USING btree ("column_id") WHERE marks is not null;--> statement-breakpoint
-- A pack is read fastest from the row itself, and room on the page lets its next version skip the index.
ALTER TABLE "head_packs" ALTER COLUMN "data" SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160, fillfactor = 50);--> statement-breakpoint
-- Every field is written in full, and the checksum is left out. Any progress becomes notes.
-- Postgres refuses some \u escapes in JSON, and the numbers that are read here hold none.
INSERT INTO "head_packs" ("column_id", "pack", "version", "stamp", "samples", "filled", "marks", "notes", "data")
SELECT "column_id", "component" / 32, 1, 1 + floor(random() * 2 ^ 47), sum("count"), bit_or(("count" > 0)::int4 << "slot"),
  CASE WHEN count("state") > 0 THEN array_to_string(ARRAY(
    SELECT chr(64 + coalesce((array_agg("mark"))[array_position(array_agg("slot"), "each")], 0))
    FROM generate_series(0, 31) "each" ORDER BY "each"), '') END,
  '{' || string_agg(format('"%s":%s', "slot", json_build_object('progress', "progress", 'state', "state")), ',')
    FILTER (WHERE "has_notes") || '}',
  '\x0100000000'::bytea || int4send(bit_or(1 << "slot")) || int2send((11 + sum(length("fields")))::int2)
    || string_agg("fields", '' ORDER BY "slot") || string_agg(coalesce("tail", ''), '' ORDER BY "slot")
FROM "heads",
  LATERAL (SELECT ("component" % 32)::int4 AS "slot", "progress" IS NOT NULL OR "state" IS NOT NULL AS "has_notes",
    replace("progress", '\u', '\n')::jsonb AS "p",
    array_position('{PENDING,WAITING,FAILED,THROTTLED,STRAY}', "state")
      + 8 * (strpos(coalesce("progress", ''), '"error":') > 0)::int4
      + 16 * (strpos(coalesce("progress", ''), '"keepsFailing":true') > 0)::int4 AS "mark" OFFSET 0) "parsed",
  LATERAL (SELECT '\xffff0f'::bytea || string_agg('\x00'::bytea || float8send("field"), '' ORDER BY "n") AS "fields"
    FROM unnest(ARRAY["version", "stamp", "count", "first_ms", "last_ms", "tail_from_ms", "modified_ms",
      coalesce(("p" #>> '{rows,from}')::float8, 'infinity'), coalesce(("p" #>> '{rows,to}')::float8, '-infinity'),
      coalesce(("p" ->> 'reach')::float8, '-infinity'),
      coalesce(("p" #>> '{clocked,from}')::float8, 'infinity'), coalesce(("p" #>> '{clocked,to}')::float8, '-infinity'),
      coalesce(("p" #>> '{lastRun,at}')::float8, '-infinity'), coalesce(("p" #>> '{lastRun,durationMs}')::float8, 0),
      coalesce(("p" #>> '{lastRun,rows}')::float8, 0), ("p" -> 'waiting' IS NOT NULL)::int4, "has_notes"::int4,
      coalesce(length("tail"), 0)]::float8[]) WITH ORDINALITY "listed"("field", "n")) "written"
GROUP BY "column_id", "component" / 32;--> statement-breakpoint
DROP TABLE "heads";--> statement-breakpoint
DO $$ BEGIN
  IF to_regclass('headrace_citus.probe') IS NOT NULL THEN
    PERFORM create_distributed_table('head_packs', 'pack', colocate_with => 'headrace_citus.probe');
    PERFORM truncate_local_data_after_distributing_table('head_packs');
  END IF;
END $$;
