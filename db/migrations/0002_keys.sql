CREATE TABLE "keys" (
	"id" text PRIMARY KEY NOT NULL,
	"hash" text NOT NULL,
	"name" text NOT NULL,
	"scopes" text NOT NULL,
	"created_ms" double precision NOT NULL,
	"revoked_ms" double precision,
	"revision" bigint NOT NULL
);
--> statement-breakpoint
CREATE INDEX "keys_by_revision" ON "keys" USING btree ("revision");