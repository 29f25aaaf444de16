-- Changes are packed many to a row, and the caches of components and links get their log.
CREATE TABLE "graph_log" (
	"position" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "graph_log_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"stamp" bigint NOT NULL,
	"subject" integer,
	"keys" bigint[],
	"names" text[]
);
--> statement-breakpoint
-- An empty log must stand only for a database without components. Their UUIDs are random.
INSERT INTO "graph_log" ("stamp")
SELECT ('x' || right(max("uuid"), 12))::bit(48)::int8 FROM "components" HAVING count(*) > 0;--> statement-breakpoint
ALTER TABLE "changes" ADD COLUMN "entries" integer, ADD COLUMN "data" bytea, ADD COLUMN "targets" text;--> statement-breakpoint
-- Each column of the data is a count of 0 runs, and then its values.
WITH "old" AS (DELETE FROM "changes" RETURNING *),
"numbered" AS (SELECT *, row_number() OVER (PARTITION BY "subject", "target" IS NULL ORDER BY "ticket", "component") AS "n" FROM "old")
INSERT INTO "changes" ("ticket", "subject", "component", "from_ms", "to_ms", "moved_from_ms", "moved_to_ms", "entries", "data", "targets")
SELECT min("ticket"), "subject", 0, 0, 0, 0, 0, count(*),
	float8send(0) || string_agg(float8send("component"), '' ORDER BY "n") ||
	float8send(0) || string_agg(float8send("ticket"), '' ORDER BY "n") ||
	float8send(0) || string_agg(float8send("from_ms"), '' ORDER BY "n") ||
	float8send(0) || string_agg(float8send("to_ms"), '' ORDER BY "n") ||
	float8send(0) || string_agg(float8send("moved_from_ms"), '' ORDER BY "n") ||
	float8send(0) || string_agg(float8send("moved_to_ms"), '' ORDER BY "n"),
	(json_agg("target" ORDER BY "n") FILTER (WHERE "target" IS NOT NULL))::text
FROM "numbered" GROUP BY "subject", "target" IS NULL, "n" / 2048;--> statement-breakpoint
-- Compressing a row would take longer than the row stays in the queue.
ALTER TABLE "changes" DROP COLUMN "component", DROP COLUMN "from_ms", DROP COLUMN "to_ms", DROP COLUMN "moved_from_ms",
	DROP COLUMN "moved_to_ms", DROP COLUMN "target", ALTER COLUMN "entries" SET NOT NULL, ALTER COLUMN "data" SET NOT NULL,
	ALTER COLUMN "data" SET STORAGE EXTERNAL, ALTER COLUMN "targets" SET STORAGE EXTERNAL;
