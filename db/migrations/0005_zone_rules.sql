CREATE TABLE "displaced_samples" (
	"component" bigint NOT NULL,
	"column_id" integer NOT NULL,
	"time_ms" double precision NOT NULL,
	"value" text NOT NULL,
	CONSTRAINT "displaced_samples_component_column_id_time_ms_pk" PRIMARY KEY("component","column_id","time_ms")
);
--> statement-breakpoint
CREATE TABLE "zone_rules" (
	"zone" text PRIMARY KEY NOT NULL,
	"release" text NOT NULL,
	"rules" text NOT NULL
);
