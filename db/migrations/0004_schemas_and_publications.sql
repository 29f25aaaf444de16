-- Postgres refuses to delete from a published table that has neither a primary key nor a replica identity.
ALTER TABLE "changes" REPLICA IDENTITY FULL;--> statement-breakpoint
ALTER TABLE "stale" REPLICA IDENTITY FULL;--> statement-breakpoint
ALTER TABLE "deriver" REPLICA IDENTITY FULL;--> statement-breakpoint
-- The first release made its sequences in `public`, wherever its tables went.
DO $$ BEGIN
  IF to_regclass(format('%I.tickets', current_schema())) IS NULL THEN
    EXECUTE format('ALTER SEQUENCE public.tickets SET SCHEMA %I', current_schema());
    EXECUTE format('ALTER SEQUENCE public.reference_ids SET SCHEMA %I', current_schema());
  END IF;
END $$;
