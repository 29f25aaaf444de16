CREATE SEQUENCE "reference_ids" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1;--> statement-breakpoint
CREATE SEQUENCE "tickets" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1;--> statement-breakpoint
CREATE TABLE "alarms" (
	"component" bigint NOT NULL,
	"column_id" integer NOT NULL,
	"due_ms" double precision NOT NULL,
	"held" boolean NOT NULL,
	CONSTRAINT "alarms_component_column_id_pk" PRIMARY KEY("component","column_id")
);
--> statement-breakpoint
CREATE TABLE "catalog" (
	"version" integer PRIMARY KEY NOT NULL,
	"definitions" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "changes" (
	"ticket" bigint NOT NULL,
	"subject" integer NOT NULL,
	"component" bigint NOT NULL,
	"from_ms" double precision NOT NULL,
	"to_ms" double precision NOT NULL,
	"moved_from_ms" double precision NOT NULL,
	"moved_to_ms" double precision NOT NULL,
	"target" text
);
--> statement-breakpoint
CREATE TABLE "checkpoints" (
	"component" bigint NOT NULL,
	"column_id" integer NOT NULL,
	"time_ms" double precision NOT NULL,
	"state" text NOT NULL,
	CONSTRAINT "checkpoints_component_column_id_time_ms_pk" PRIMARY KEY("component","column_id","time_ms")
);
--> statement-breakpoint
CREATE TABLE "chunks" (
	"component" bigint NOT NULL,
	"column_id" integer NOT NULL,
	"first_ms" double precision NOT NULL,
	"last_ms" double precision NOT NULL,
	"data" "bytea" NOT NULL,
	CONSTRAINT "chunks_component_column_id_first_ms_pk" PRIMARY KEY("component","column_id","first_ms")
);
--> statement-breakpoint
CREATE TABLE "components" (
	"key" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "components_key_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"template" integer NOT NULL,
	"id" text NOT NULL,
	"uuid" text DEFAULT gen_random_uuid()::text NOT NULL,
	"zone" text,
	"name" text,
	"folder" text COLLATE "C" DEFAULT '/' NOT NULL
);
--> statement-breakpoint
CREATE TABLE "deriver" (
	"hurried" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "heads" (
	"component" bigint NOT NULL,
	"column_id" integer NOT NULL,
	"version" bigint NOT NULL,
	"stamp" bigint NOT NULL,
	"count" bigint NOT NULL,
	"first_ms" double precision NOT NULL,
	"last_ms" double precision NOT NULL,
	"tail_from_ms" double precision NOT NULL,
	"tail" "bytea",
	"modified_ms" double precision NOT NULL,
	"progress" text,
	"state" text,
	CONSTRAINT "heads_component_column_id_pk" PRIMARY KEY("component","column_id")
);
--> statement-breakpoint
CREATE TABLE "links" (
	"component" bigint NOT NULL,
	"column_id" integer NOT NULL,
	"from_ms" double precision NOT NULL,
	"to_ms" double precision NOT NULL,
	"target" text NOT NULL,
	CONSTRAINT "links_component_column_id_to_ms_pk" PRIMARY KEY("component","column_id","to_ms")
);
--> statement-breakpoint
CREATE TABLE "reference_buckets" (
	"load" bigint NOT NULL,
	"bucket" integer NOT NULL,
	"entries" text NOT NULL,
	CONSTRAINT "reference_buckets_load_bucket_pk" PRIMARY KEY("load","bucket")
);
--> statement-breakpoint
CREATE TABLE "reference_loads" (
	"map" text COLLATE "C" NOT NULL,
	"effective_ms" double precision NOT NULL,
	"id" bigint NOT NULL,
	"count" integer NOT NULL,
	"buckets" integer NOT NULL,
	"loaded_ms" double precision NOT NULL,
	CONSTRAINT "reference_loads_map_effective_ms_pk" PRIMARY KEY("map","effective_ms")
);
--> statement-breakpoint
CREATE TABLE "refused_messages" (
	"source" text NOT NULL,
	"code" text NOT NULL,
	"message" text NOT NULL,
	"count" bigint NOT NULL,
	"from_ms" double precision NOT NULL,
	"to_ms" double precision NOT NULL,
	CONSTRAINT "refused_messages_source_code_pk" PRIMARY KEY("source","code")
);
--> statement-breakpoint
CREATE TABLE "stale" (
	"component" bigint NOT NULL,
	"column_id" integer NOT NULL,
	"from_ms" double precision NOT NULL,
	"to_ms" double precision NOT NULL,
	"ticket" bigint NOT NULL
);
--> statement-breakpoint
CREATE INDEX "alarms_by_time" ON "alarms" USING btree ("due_ms");--> statement-breakpoint
CREATE INDEX "alarms_held" ON "alarms" USING btree ("due_ms") WHERE held;--> statement-breakpoint
CREATE INDEX "changes_by_ticket" ON "changes" USING btree ("ticket");--> statement-breakpoint
CREATE UNIQUE INDEX "components_by_id" ON "components" USING btree ("id","template");--> statement-breakpoint
CREATE UNIQUE INDEX "components_by_uuid" ON "components" USING btree ("uuid");--> statement-breakpoint
CREATE INDEX "components_by_folder" ON "components" USING btree ("template","folder");--> statement-breakpoint
CREATE INDEX "heads_by_state" ON "heads" USING btree ("column_id","state","component") WHERE state is not null;--> statement-breakpoint
CREATE INDEX "heads_of_faults" ON "heads" USING btree ("column_id","component") WHERE column_id < 0;--> statement-breakpoint
CREATE INDEX "links_by_target" ON "links" USING btree ("target",(column_id + 0),(to_ms + 0));--> statement-breakpoint
CREATE INDEX "stale_by_ticket" ON "stale" USING btree ("column_id","ticket");--> statement-breakpoint
CREATE INDEX "stale_by_component" ON "stale" USING btree ("component");