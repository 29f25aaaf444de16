-- Chunks are already compressed, and are read fastest from the row itself.
ALTER TABLE "chunks" ALTER COLUMN "data" SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);--> statement-breakpoint
-- Room on the page lets a head's new version skip the index.
ALTER TABLE "heads" ALTER COLUMN "tail" SET STORAGE EXTERNAL, SET (fillfactor = 70);
