-- Waits for the transactions of an older server, in the order in which its deriver locks.
LOCK TABLE "deriver" IN ACCESS EXCLUSIVE MODE;--> statement-breakpoint
LOCK TABLE "catalog" IN ACCESS EXCLUSIVE MODE;--> statement-breakpoint
ALTER TABLE "stale" RENAME TO "unpacked_stale";--> statement-breakpoint
DROP INDEX "stale_by_ticket";--> statement-breakpoint
CREATE TABLE "stale" (
	"column_id" integer NOT NULL,
	"unit" integer NOT NULL,
	"ticket" bigint NOT NULL,
	"offsets" "bytea" NOT NULL,
	"from_ms" double precision NOT NULL,
	"to_ms" double precision NOT NULL,
	"ranges" "bytea" NOT NULL
);--> statement-breakpoint
-- A row is read once, so compressing it would not pay.
ALTER TABLE "stale" REPLICA IDENTITY FULL, ALTER COLUMN "ranges" SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);--> statement-breakpoint
INSERT INTO "stale" ("column_id", "unit", "ticket", "offsets", "from_ms", "to_ms", "ranges")
SELECT "column_id", "component" / 256, "ticket",
	string_agg(set_byte(' '::bytea, 0, ("component" % 256)::int4), ''::bytea ORDER BY "component"), "from_ms", "to_ms", ''::bytea
FROM "unpacked_stale" GROUP BY 1, 2, 3, 5, 6;--> statement-breakpoint
DROP TABLE "unpacked_stale";--> statement-breakpoint
CREATE INDEX "stale_by_ticket" ON "stale" USING btree ("column_id","ticket");--> statement-breakpoint
CREATE INDEX "stale_by_unit" ON "stale" USING btree ("unit",(column_id + 0));--> statement-breakpoint
CREATE TABLE "units" (
	"column_id" integer NOT NULL,
	"unit" integer NOT NULL,
	CONSTRAINT "units_column_id_unit_pk" PRIMARY KEY("column_id","unit")
) WITH (fillfactor = 50);--> statement-breakpoint
-- Nobody waits for a settle through an upgrade.
DELETE FROM "deriver";--> statement-breakpoint
ALTER TABLE "deriver" ADD COLUMN "hurried_ms" double precision DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "alarms" ADD COLUMN "hurried" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
DROP INDEX "alarms_held";--> statement-breakpoint
CREATE INDEX "alarms_held" ON "alarms" USING btree ("hurried") WHERE held;
