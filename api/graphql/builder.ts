import SchemaBuilder from "@pothos/core";
import type { Context } from "./context.ts";

export const builder = new SchemaBuilder<{
  Context: Context;
  DefaultFieldNullability: false;
  DefaultInputFieldRequiredness: true;
  Scalars: {
    Ids: { Input: readonly string[]; Output: readonly string[] };
    Instant: { Input: number; Output: number };
    JSON: { Input: unknown; Output: unknown };
    Times: { Input: readonly number[]; Output: readonly number[] };
    Values: { Input: readonly unknown[]; Output: readonly unknown[] };
  };
}>({ defaultFieldNullability: false, defaultInputFieldRequiredness: true });

builder.queryType({ description: "Reads definitions, components and samples." });
builder.mutationType({ description: "Each mutation is all or nothing, and durable when it returns." });
