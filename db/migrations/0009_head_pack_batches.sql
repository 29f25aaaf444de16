-- Parameters travel as text, which is slow for the bytes of many packs, and COPY can only insert. So a batch of packs is
-- one row of this view, which holds nothing, and whose trigger stores each pack over the version before it.
-- Each column but "data" is the text of an array, with an item for each pack.
CREATE VIEW "head_pack_batches" AS
SELECT '' AS "columns", '' AS "packs", '' AS "versions", '' AS "stamps", '' AS "samples", '' AS "filled", '' AS "marks",
  '' AS "notes", '' AS "starts", '' AS "lengths", ''::bytea AS "data" WHERE false;--> statement-breakpoint
CREATE FUNCTION "store_head_packs"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  packs int8[] := NEW."packs";
  bytes bytea := NEW."data";
  stored int4;
BEGIN
  -- On Citus, ROW_COUNT would include the packs that were not stored.
  WITH "saved" AS (
    INSERT INTO "head_packs" ("column_id", "pack", "version", "stamp", "samples", "filled", "marks", "notes", "data")
    SELECT "column_id", "pack", "version", "stamp", "samples", "filled", "marks", "notes", substr((SELECT bytes), "start", "length")
    FROM unnest(NEW."columns"::int4[], packs, NEW."versions"::int8[], NEW."stamps"::int8[], NEW."samples"::int8[],
      NEW."filled"::int4[], NEW."marks"::text[], NEW."notes"::text[], NEW."starts"::int4[], NEW."lengths"::int4[])
      AS "given"("column_id", "pack", "version", "stamp", "samples", "filled", "marks", "notes", "start", "length")
    ON CONFLICT ("column_id", "pack") DO UPDATE SET "version" = excluded."version", "stamp" = excluded."stamp",
      "samples" = excluded."samples", "filled" = excluded."filled", "marks" = excluded."marks", "notes" = excluded."notes",
      "data" = excluded."data"
    WHERE "head_packs"."version" + 1 = excluded."version"
    RETURNING 1
  ) SELECT count(*) INTO stored FROM "saved";
  IF stored <> cardinality(packs) THEN
    RAISE 'another transaction changed a stream first' USING ERRCODE = 'serialization_failure';
  END IF;
  RETURN NULL;
END $$;--> statement-breakpoint
CREATE TRIGGER "store" INSTEAD OF INSERT ON "head_pack_batches" FOR EACH ROW EXECUTE FUNCTION "store_head_packs"();
