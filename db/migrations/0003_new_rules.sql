-- The rules for counters, sums and notices have changed, so every derived stream is derived again.
-- Waits for a turn of an older server, in the order in which turns lock.
LOCK TABLE "deriver" IN EXCLUSIVE MODE;--> statement-breakpoint
LOCK TABLE "catalog" IN ACCESS EXCLUSIVE MODE;--> statement-breakpoint
-- An older server reads the catalog again in its next transaction, and refuses the format.
UPDATE "catalog" SET "version" = "version" + 1, "definitions" = regexp_replace("definitions", '^[{]"version":1,', '{"version":2,');--> statement-breakpoint
ALTER TABLE "catalog" ADD CONSTRAINT "upgrade_this_server" CHECK (not starts_with(definitions, '{"version":1,'));--> statement-breakpoint
DELETE FROM "checkpoints";--> statement-breakpoint
-- Only a derived stream's progress is an object. A negative ticket counts as waited for, so no schedule or throttle holds it back.
INSERT INTO "stale" ("component", "column_id", "from_ms", "to_ms", "ticket")
SELECT "component", "column_id", '-infinity'::float8, 'infinity'::float8, -1 FROM "heads" WHERE starts_with("progress", '{');--> statement-breakpoint
-- Asks the next server that starts to survey the written streams for notices.
INSERT INTO "stale" ("component", "column_id", "from_ms", "to_ms", "ticket") SELECT 0, 0, 0, 0, -1 FROM "catalog";
